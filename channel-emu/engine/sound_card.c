// Samples into the water and out of it, a grain at a time.
#include "channel-emu/engine/audio_port.h"
#include "channel-emu/engine/sound.h"
#include "channel-emu/engine/transceiver.h"
#include "channel-emu/medium/envelope.h"
#include "channel-emu/medium/mixer.h"

static const int64_t grain_ns = (int64_t)(GRAIN_S * 1e9);

// That of a jammer with a recording may have no audio port.
typedef struct SoundCard {
    AudioPort audio_port;
    Pickup *pickup;
    Loudness *played, *recording;
} SoundCard;

void sound_begin(Emulator *emulator) {
    const Scenario *scenario = emulator->scenario;
    bool is_needed = false;
    EACH (actor, scenario->actors)
        is_needed |= actor->device->samples || actor->device->streams || actor_clip(actor);
    if (!is_needed)
        return;
    int64_t buffer_ns =
        emulator->sniffers.count ? sniffer_buffer_ns(&scenario->timing, emulator->window_ns) : 0;
    emulator->sound_field =
        sound_field_create(scenario, emulator->geometry, emulator->longest_delay_ns, buffer_ns);
    emulator->mixer = mixer_create(emulator->sound_field);
    *APPEND(emulator->observers) = sound_field_observer(emulator->sound_field);
    if (geometry_multipath(emulator->geometry))
        emulator->envelope = envelope_create(geometry_sea(emulator->geometry), emulator->medium,
                                             emulator->sound_field, emulator->longest_delay_ns);
}

void sound_end(Emulator *emulator) {
    EACH (platform, emulator->platforms) {
        if (platform->card) {
            loudness_destroy(platform->card->played);
            loudness_destroy(platform->card->recording);
        }
        free(platform->card);
    }
    envelope_destroy(emulator->envelope);
    mixer_destroy(emulator->mixer);
    sound_field_destroy(emulator->sound_field);
}

void sound_follow(Emulator *emulator) {
    if (emulator->sound_field)
        sound_field_follow(emulator->sound_field, emulator->now_ns);
}

static SoundCard *card_of(Platform *platform) {
    return platform->card = platform->card ?: NEW(SoundCard);
}

// The first from that time on.
static int64_t tick_from(const Emulator *emulator, int64_t time_ns) {
    int64_t since_ns = later(0, time_ns - emulator->origin_ns);
    return emulator->origin_ns + (since_ns + grain_ns - 1) / grain_ns * grain_ns;
}

void give_sound_card(Scenario *scenario, unsigned actor) {
    ActorSpec *spec = &scenario->actors.items[actor];
    Device *device = ARENA_ARRAY(&scenario->memory, Device, 1);
    *device = *spec->device;
    device->streams = true;
    spec->device = device;
}

void emulator_attach_audio_port(Emulator *emulator, unsigned actor, AudioPort audio_port) {
    Platform *platform = &emulator->platforms.items[actor];
    SoundCard *card = card_of(platform);
    card->audio_port = audio_port;
    card->played = loudness_create(audio_port.streaming.rate_hz);
    card->pickup = mixer_add_pickup(
        emulator->mixer, (PickupSpec){actor, 0, audio_port.streaming.rate_hz, .lags = true});
    hasten_timer(emulator, platform, PLAY, tick_from(emulator, emulator->now_ns));
}

double emulator_last_delay_s(Emulator *emulator, unsigned from, unsigned to, double time_s) {
    return sound_field_last_delay_s(emulator->sound_field, from, to, time_s);
}

// Full scale is the peak of a sine of that level.
static float full_scale_upa(double level_db) {
    return (float)sqrt(2 * from_db(level_db));
}

// Gives how many it had to clip.
static size_t clip(float *samples, size_t count) {
    size_t clipped = 0;
    for (size_t i = 0; i < count; i++) {
        clipped += fabsf(samples[i]) > 1;
        samples[i] = samples[i] > 1 ? 1 : samples[i] < -1 ? -1 : samples[i];
    }
    return clipped;
}

static void amplify(float *samples, size_t count, float gain) {
    for (size_t i = 0; i < count; i++)
        samples[i] *= gain;
}

static void play(Emulator *emulator, Platform *platform, int64_t grain) {
    const SoundCard *card = platform->card;
    double rate_hz = card->audio_port.streaming.rate_hz;
    int64_t first = grain_first_sample(grain, rate_hz);
    size_t count = grain_first_sample(grain + 1, rate_hz) - first;
    float *samples = NEW_ARRAY(float, count);
    card->audio_port.play(card->audio_port.context, samples, count, is_on(platform));
    clip(samples, count);
    amplify(samples, count, full_scale_upa(platform->spec.level_db));
    Transmission whole = {emulator->now_ns, emulator->now_ns + grain_ns, .source = platform->index,
                          .role = platform->spec.role, .waveform = WAVEFORM__SAMPLES};
    if (is_on(platform) && loudness_measure(card->played, samples, count, &whole) &&
        battery_send(emulator, platform, &whole)) {
        sound_field_give(emulator->sound_field, platform->index, rate_hz, first, count, samples);
        loudness_radiate(card->played, emulator, &whole);
        NOTIFY(emulator, onset,
               &(Onset){&whole, emulator->slot,
                        geometry_position(emulator->geometry, platform->index), 1});
        score(&emulator->board, emulator->now_ns, platform->index, SOUND_SENT_S, GRAIN_S);
    }
    free(samples);
}

static void record(Emulator *emulator, Platform *platform, int64_t grain) {
    const SoundCard *card = platform->card;
    const Streaming *streaming = &card->audio_port.streaming;
    int64_t first = grain_first_sample(grain, streaming->rate_hz);
    size_t count = grain_first_sample(grain + 1, streaming->rate_hz) - first;
    float *samples = NEW_ARRAY(float, count);
    if (is_on(platform))
        mixer_hear(emulator->mixer, card->pickup, first, count, samples);
    amplify(samples, count, 1 / full_scale_upa(streaming->full_scale_db));
    size_t clipped = clip(samples, count);
    card->audio_port.record(card->audio_port.context, samples, count, clipped, is_on(platform));
    free(samples);
}

// Until the next tick. That may be a moment away, so it goes by a whole grain of the burst.
void sound_play_recording(Emulator *emulator, Platform *jammer) {
    SoundCard *card = card_of(jammer);
    double rate_hz = actor_clip(&jammer->spec)->rate_hz;
    card->recording = card->recording ?: loudness_create(rate_hz);
    Transmission piece = jammer->sending;
    int64_t from_ns = later(piece.start_ns, earlier(emulator->now_ns, piece.end_ns - grain_ns));
    size_t count = (size_t)ceil(to_seconds(earlier(grain_ns, piece.end_ns - from_ns)) * rate_hz);
    float *samples = NEW_ARRAY(float, count);
    sound_field_read_recording(emulator->sound_field, jammer->index,
                               llround(to_seconds(from_ns - emulator->origin_ns) * rate_hz), count,
                               samples);
    int64_t next_ns = tick_from(emulator, emulator->now_ns + 1);
    piece.start_ns = emulator->now_ns;
    piece.end_ns = earlier(piece.end_ns, next_ns);
    if (loudness_measure(card->recording, samples, count, &piece))
        loudness_radiate(card->recording, emulator, &piece);
    free(samples);
    hasten_timer(emulator, jammer, PLAY, next_ns);
}

void sound_tick(Emulator *emulator, Platform *platform) {
    const AudioPort *audio_port = &platform->card->audio_port;
    int64_t grain = (emulator->now_ns - emulator->origin_ns) / grain_ns;
    set_timer(emulator, platform, PLAY,
              audio_port->play || audio_port->record ? emulator->now_ns + grain_ns : NEVER_NS);
    if (audio_port->play)
        play(emulator, platform, grain);
    if (audio_port->record && grain > MIXER_LAG_GRAINS)
        record(emulator, platform, grain - MIXER_LAG_GRAINS - 1);
    if (platform->sending.waveform == WAVEFORM__SAMPLES &&
        platform->sending.end_ns > emulator->now_ns)
        sound_play_recording(emulator, platform);
}
