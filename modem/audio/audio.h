// A modem that is only a sound card, for software that makes and decodes its own waveform. It
// queues the host's samples for the water, and the water's for the host. It does no I/O.
#pragma once

#include "lib/actor/actor.h"

typedef struct AudioModem AudioModem;

typedef struct {
    Streaming streaming;
    enum { ENCODING_S16LE, ENCODING_F32LE } encoding;
    int64_t buffer_ns;
} AudioOptions;

extern const Field audio_fields[];
extern const Behaviour audio_behaviour;

const char *audio_name(const AudioModem *modem);

// How many more bytes it takes, if it may hold that much besides its `buffer`.
size_t audio_room(const AudioModem *modem, double seconds);
void audio_input(AudioModem *modem, const uint8_t *bytes, size_t size);
// The host has closed its end for sending.
void audio_end_input(AudioModem *modem);

// What is ready for the host.
const uint8_t *audio_output(const AudioModem *modem, size_t *size);
void audio_drop_output(AudioModem *modem, size_t size);
