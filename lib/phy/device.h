// What an actor's hardware can do. The emulator goes by this, and by roles only for blame and
// metrics.
#pragma once

#include "lib/acoustics/sea.h"
#include "proto/seajam.pb-c.h"

// What a packet says of itself, for the results.
typedef struct {
    const char *kind;        // NULL if it is no packet of its mode
    int source, destination; // the modems' own addresses; the latter is -1 for all
} PacketLabel;

// How one kind of modem puts its packets in the water.
typedef struct {
    Waveform waveform;
    Span span;
    double bit_rate; // its preamble and parity take time too, so a packet's length does not tell
    PacketLabel (*peek)(const uint8_t *bytes, size_t size);
} Mode;

typedef struct {
    enum {
        SENSES_NOTHING,
        SENSES_PRIMARIES, // it tells their sound from all other, even while it emits
        SENSES_SOUND,
        SENSES_LEVELS, // and it can measure it
    } senses;
    enum {
        SENDS_NOTHING,
        SENDS_SOUND,   // with no data, for any time, and in the warm-up too
        SENDS_FRAMES,  // the nodes', from its own address
        SENDS_PACKETS, // of its mode
        SENDS_ANYTHING,
    } sends;
    enum {
        HEARS_NO_FRAMES,
        HEARS_ITS_OWN_KIND,
        // Each that stands above the noise, whatever else is in the water and even while it emits.
        HEARS_ALL_FRAMES,
    } hears;
    bool samples;
    // With one, it keeps its own time and frequencies. Without, it keeps to the slots and the band.
    const Mode *mode;
} Device;

// For an actor whose kind brings none.
const Device *role_device(Role role);

static inline bool is_psk(Waveform waveform) {
    return waveform == WAVEFORM__QPSK || waveform == WAVEFORM__BPSK;
}

static inline bool device_decodes(const Device *device, Waveform waveform) {
    return device->mode ? waveform == device->mode->waveform : is_psk(waveform);
}
