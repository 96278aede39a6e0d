// The sound at a sniffer: its level over time, its waveform in a window, and the truth about it.
#include "channel-emu/engine/hydrophone.h"
#include "channel-emu/engine/receiver.h"

#include "channel-emu/medium/envelope.h"
#include "channel-emu/medium/mixer.h"
#include "lib/signals/window.h"

enum { LEVEL_STEP_LIMIT = 65536 }; // on all channels together, so that they fit in one message
static const double level_step = 1.4125; // 1.5 dB

static Sounds sounds_on(Emulator *emulator, const Platform *platform, Span span, Interval time) {
    return emulator->envelope
               ? envelope_sounds(emulator->envelope, platform->index, span, time)
               : medium_sounds(emulator->medium, platform->index, span, time.start_ns, time.end_ns);
}

// A walk through some sounds, in the order of time.
typedef struct {
    Sounds sounds;
    const Order *by_start;
    size_t begun;
    LIST(const Sound *) sounding;
} Walk;

static Walk walk_begin(Order *order, Sounds sounds) {
    RESIZE(order->moments, sounds.count);
    for (size_t i = 0; i < sounds.count; i++)
        order->moments.items[i] = (Moment){sounds.items[i].start_ns, i};
    order_sort(order);
    *APPEND(order->moments) = (Moment){NEVER_NS};
    return (Walk){sounds, order};
}

// Gives the power at that time, and moves the time on to the next start or end of a sound.
static double power_until_change(Walk *walk, int64_t *time_ns) {
    const Moment *next = &walk->by_start->moments.items[walk->begun];
    for (; next->time_ns <= *time_ns; next++, walk->begun++)
        *APPEND(walk->sounding) = &walk->sounds.items[next->index];
    KEEP_IF(sound, walk->sounding, (*sound)->end_ns > *time_ns);
    *time_ns = next->time_ns;
    double power = 0;
    EACH (sound, walk->sounding) {
        power += (*sound)->power;
        *time_ns = earlier(*time_ns, (*sound)->end_ns);
    }
    return power;
}

// The front end's own noise, over the whole band.
static double self_noise(const Platform *platform) {
    return from_db(platform->spec.sniffer.full_scale_db - platform->spec.sniffer.dynamic_range_db);
}

static void meter_channel(Emulator *emulator, Platform *platform, Span span, Sounds sounds,
                          Interval time) {
    const Band *band = &emulator->scenario->band;
    size_t most = earlier(1 + 2 * sounds.count, LEVEL_STEP_LIMIT / band->channels), count = 0;
    int64_t *times_ns = NEW_ARRAY(int64_t, most);
    float *levels_db = NEW_ARRAY(float, most);
    double noise = geometry_noise(emulator->geometry, span) + self_noise(platform) / band->channels;
    double full_scale = from_db(platform->spec.sniffer.full_scale_db), shown = 0;
    Walk walk = walk_begin(&emulator->order, sounds);
    for (int64_t at_ns = time.start_ns; at_ns < time.end_ns && count < most;) {
        times_ns[count] = at_ns;
        double power = fmin(full_scale, noise + power_until_change(&walk, &at_ns));
        if (power > shown * level_step || power < shown / level_step) {
            shown = power;
            levels_db[count++] = (float)to_db(power);
        }
    }
    inbox_levels(platform, times_ns, levels_db, count);
    free(walk.sounding.items);
    free(times_ns);
    free(levels_db);
}

// A sound that overloads the front end does so on every channel.
void soundscape_meter(Emulator *emulator, Platform *platform, Interval time) {
    const Band *band = &emulator->scenario->band;
    double full_scale = from_db(platform->spec.sniffer.full_scale_db);
    LIST(Sound) heard = {0};
    Sounds sounds = sounds_on(emulator, platform, band_span(band), time);
    EACH (sound, sounds)
        if (sound->power >= full_scale)
            *APPEND(heard) = *sound;
    size_t overloads = heard.count;
    for (unsigned k = 0; k < band->channels; k++) {
        heard.count = overloads;
        sounds = sounds_on(emulator, platform, channel_span(band, k), time);
        EACH (sound, sounds)
            *APPEND(heard) = *sound;
        meter_channel(emulator, platform, channel_span(band, k), (Sounds){heard.items, heard.count},
                      time);
    }
    free(heard.items);
}

static bool is_jamming(const Sound *sound) {
    return sound->transmission->role == ROLE__JAMMER;
}

static bool holds_half_of_one(Interval window, Sounds sounds, double noise, bool jamming) {
    int64_t held_ns = 0;
    EACH (sound, sounds) {
        const Transmission *sent = sound->transmission;
        if (sound > sounds.items && sent != sound[-1].transmission)
            held_ns = 0;
        if (sound->power <= noise || is_jamming(sound) != jamming)
            continue;
        held_ns += sound_overlap_ns(sound, window);
        if (2 * held_ns >= sent->end_ns - sent->start_ns)
            return true;
    }
    return false;
}

// Whether jammers' sounds, or the others', stand above the noise for half the window; or for half
// their own length, if that is shorter.
static bool are_present(Interval window, Sounds sounds, double noise, bool jamming) {
    int64_t filled_ns = 0;
    for (int64_t at_ns = window.start_ns; at_ns < window.end_ns;) {
        int64_t covered_to_ns = at_ns, next_start_ns = window.end_ns;
        EACH (sound, sounds) {
            if (sound->power <= noise || is_jamming(sound) != jamming)
                continue;
            if (sound->start_ns <= at_ns)
                covered_to_ns = later(covered_to_ns, earlier(sound->end_ns, window.end_ns));
            else
                next_start_ns = earlier(next_start_ns, sound->start_ns);
        }
        filled_ns += covered_to_ns - at_ns;
        at_ns = covered_to_ns > at_ns ? covered_to_ns : next_start_ns;
    }
    return 2 * filled_ns >= window.end_ns - window.start_ns ||
           holds_half_of_one(window, sounds, noise, jamming);
}

Verdict soundscape_truth(Emulator *emulator, Platform *platform, unsigned channel,
                         Interval window) {
    Span span = channel_span(&emulator->scenario->band, channel);
    double noise = geometry_noise(emulator->geometry, span);
    Sounds sounds = sounds_on(emulator, platform, span, window);
    const Sound *licit = NULL;
    EACH (sound, sounds) {
        if (is_jamming(sound))
            bursts_note_seen(platform, channel, sound);
        else if (!licit || sound->power > licit->power)
            licit = sound;
    }
    bool jammed = are_present(window, sounds, noise, true);
    if (!licit || !are_present(window, sounds, noise, false))
        return jammed ? VERDICT__JAMMED : VERDICT__EMPTY;
    if (licit->transmission->waveform == WAVEFORM__BPSK)
        return jammed ? VERDICT__JAMMED_BPSK : VERDICT__LICIT_BPSK;
    if (licit->transmission->waveform == WAVEFORM__QPSK)
        return jammed ? VERDICT__JAMMED_QPSK : VERDICT__LICIT_QPSK;
    return jammed ? VERDICT__JAMMED : VERDICT__OTHER;
}

void soundscape_render(Emulator *emulator, Platform *platform, Interval window, float *samples) {
    const Scenario *scenario = emulator->scenario;
    Span band = band_span(&scenario->band);
    PickupSpec spec = {platform->index, band.low_hz, 2 * span_width(band), self_noise(platform)};
    Hydrophone *hydrophone = &platform->hydrophone;
    hydrophone->pickup = hydrophone->pickup ?: mixer_add_pickup(emulator->mixer, spec);
    double start_s = to_seconds(window.start_ns - slot_start_ns(&scenario->timing, 0));
    size_t length = window_length(scenario->band.channels);
    mixer_hear(emulator->mixer, hydrophone->pickup, llround(start_s * spec.rate_hz), length,
               samples);
    float rail = (float)sqrt(2 * from_db(platform->spec.sniffer.full_scale_db));
    for (size_t i = 0; i < length; i++)
        samples[i] = samples[i] > rail ? rail : samples[i] < -rail ? -rail : samples[i];
}
