#include "modem/audio/audio.h"

#include "lib/recordings/sound_file.h"

#include <endian.h>

// It keeps the emulator this far ahead, so that its own process may be late.
static const double lead_s = 0.1;
static const double most_unread_s = 1;

typedef struct {
    LIST(uint8_t) bytes;
    size_t taken;
} Queue;

struct AudioModem {
    Actor *actor;
    AudioOptions options;
    size_t sample_size;
    Queue input, output;
    bool input_has_ended, is_overrun;
    int64_t send_from_ns; // NEVER_NS while there is nothing to send
};

const Field audio_fields[] = {
    {"rate", read_number, MEMBER(AudioOptions, streaming.rate_hz), "48 kHz", UNIT_HZ,
     LEAST_SOUND_RATE_HZ, MOST_SOUND_RATE_HZ},
    {"full_scale", read_number, MEMBER(AudioOptions, streaming.full_scale_db), "160 dB", UNIT_DB, 0,
     300},
    {"encoding", read_choice, MEMBER(AudioOptions, encoding), "s16le", CHOICES("s16le", "f32le")},
    {"buffer", read_duration, MEMBER(AudioOptions, buffer_ns), "100 ms", UNIT_SECOND, 0, 10},
    {0},
};

const char *audio_name(const AudioModem *modem) {
    return modem->actor->setup->name;
}

// ---- Queues ----

static size_t queue_size(const Queue *queue) {
    return queue->bytes.count - queue->taken;
}

static void queue_add(Queue *queue, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        *APPEND(queue->bytes) = ((const uint8_t *)bytes)[i];
}

static void queue_drop(Queue *queue, size_t size) {
    queue->taken += size;
    if (queue->taken >= queue_size(queue)) {
        DROP_FIRST(queue->bytes, queue->taken);
        queue->taken = 0;
    }
}

// ---- Encodings ----

// What is no number is silence.
static float decode(const AudioModem *modem, const uint8_t *bytes) {
    if (modem->options.encoding == ENCODING_S16LE)
        return (int16_t)(bytes[0] | bytes[1] << 8) / 32768.f;
    uint32_t bits;
    float sample;
    memcpy(&bits, bytes, sizeof bits);
    bits = le32toh(bits);
    memcpy(&sample, &bits, sizeof sample);
    return isfinite(sample) ? sample : 0;
}

static void encode(AudioModem *modem, float sample) {
    uint32_t bits;
    memcpy(&bits, &sample, sizeof bits);
    if (modem->options.encoding == ENCODING_S16LE)
        bits = (uint16_t)earlier(lrintf(32768 * sample), INT16_MAX);
    bits = htole32(bits);
    queue_add(&modem->output, &bits, modem->sample_size);
}

// ---- The host's side ----

static size_t bytes_in(const AudioModem *modem, double seconds) {
    return (size_t)(seconds * modem->options.streaming.rate_hz) * modem->sample_size;
}

size_t audio_room(const AudioModem *modem, double seconds) {
    size_t most = bytes_in(modem, seconds + to_seconds(modem->options.buffer_ns));
    return most > queue_size(&modem->input) ? most - queue_size(&modem->input) : 0;
}

void audio_input(AudioModem *modem, const uint8_t *bytes, size_t size) {
    queue_add(&modem->input, bytes, size);
    modem->input_has_ended = false;
}

// Part of a sample would put the next host's out of step.
void audio_end_input(AudioModem *modem) {
    modem->input.bytes.count -= queue_size(&modem->input) % modem->sample_size;
    modem->input_has_ended = true;
}

const uint8_t *audio_output(const AudioModem *modem, size_t *size) {
    *size = queue_size(&modem->output);
    return *size ? modem->output.bytes.items + modem->output.taken : NULL;
}

void audio_drop_output(AudioModem *modem, size_t size) {
    queue_drop(&modem->output, size);
}

// ---- The water's side ----

// A host that has fallen behind must read half of what waits before it gets more.
static void receive(AudioModem *modem, const AudioIn *heard, AudioOut *news) {
    bool is_full =
        queue_size(&modem->output) > bytes_in(modem, most_unread_s / (modem->is_overrun ? 2 : 1));
    news->overruns = is_full && !modem->is_overrun;
    news->lost_samples = is_full ? heard->n_samples : 0;
    modem->is_overrun = is_full;
    for (size_t i = 0; !is_full && i < heard->n_samples; i++)
        encode(modem, heard->samples[i]);
}

// After a silence, samples wait out the buffer, so that the host may be that late with the next.
static void send(AudioModem *modem, size_t queued, int64_t now_ns, AudioOut *news) {
    size_t ready = queue_size(&modem->input) / modem->sample_size;
    if (!ready && !queued)
        modem->send_from_ns = NEVER_NS;
    else if (modem->send_from_ns == NEVER_NS)
        modem->send_from_ns = now_ns + modem->options.buffer_ns;
    int64_t room = (int64_t)(lead_s * modem->options.streaming.rate_hz) - (int64_t)queued;
    news->n_samples = now_ns < modem->send_from_ns ? 0 : earlier((int64_t)ready, later(0, room));
    news->samples = ARENA_ARRAY(&modem->actor->scratch, float, news->n_samples);
    for (size_t i = 0; i < news->n_samples; i++)
        news->samples[i] =
            decode(modem, modem->input.bytes.items + modem->input.taken + i * modem->sample_size);
    queue_drop(&modem->input, news->n_samples * modem->sample_size);
    news->ends = modem->input_has_ended && news->n_samples == ready;
}

static bool wake(void *state, const Wake *wake, Error *error) {
    (void)error;
    AudioModem *modem = state;
    AudioOut *news = modem->actor->plan.audio = ARENA_ARRAY(&modem->actor->scratch, AudioOut, 1);
    *news = (AudioOut)AUDIO_OUT__INIT;
    if (wake->audio) {
        receive(modem, wake->audio, news);
        send(modem, wake->audio->queued, wake->now_ns, news);
    }
    return true;
}

static void *create(Actor *actor, Error *error) {
    (void)error;
    const AudioOptions *options = actor->options;
    return duplicate(&(AudioModem){actor, *options, options->encoding == ENCODING_S16LE ? 2 : 4,
                                   .send_from_ns = NEVER_NS},
                     sizeof(AudioModem));
}

static void destroy(void *state) {
    AudioModem *modem = state;
    free(modem->input.bytes.items);
    free(modem->output.bytes.items);
    free(modem);
}

const Behaviour audio_behaviour = {ROLE__MODEM, create, wake, destroy};
