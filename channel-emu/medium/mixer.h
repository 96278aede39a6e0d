// The sound in the water as waveforms, and their sum at a hydrophone: every ray of every source,
// over the sea's noise. What is heard depends only on the listener and the time, so stretches that
// are asked for apart join with no seam. Sample 0, at any rate, is at the start of slot 0.
#pragma once

#include "channel-emu/medium/events.h"
#include "channel-emu/medium/voice.h"

typedef struct Mixer Mixer;
typedef struct Pickup Pickup;

// It keeps sound for as long as it may be on its way, and then for `hindsight_ns`.
Mixer *mixer_create(const Scenario *scenario, const Geometry *geometry, int64_t longest_delay_ns,
                    int64_t hindsight_ns);
void mixer_destroy(Mixer *mixer);

// For the emulator's own waveforms, and jammers' recordings.
Observer mixer_observer(Mixer *mixer);

// Sound that an actor brings itself, in µPa at 1 m, in the order of time and at one rate.
void mixer_give(Mixer *mixer, unsigned source, double rate_hz, int64_t first, size_t count,
                const float *samples);

// What a jammer with a recording is sending, at that recording's rate.
void mixer_read_recording(Mixer *mixer, unsigned jammer, int64_t first, size_t count,
                          float *samples);

// Call it as each slot begins, once the geometry has advanced.
void mixer_follow(Mixer *mixer, int64_t now_ns);

// Of all that the source sends, the last to reach the listener then took this long.
double mixer_last_delay_s(Mixer *mixer, unsigned source, unsigned listener, double time_s);

// One ray, as it is rendered at some frequency and time.
typedef struct {
    double delay_s, doppler_hz;
    Complex gain; // in amplitude, with its fading and the phase of its delay
} Beam;

typedef SLICE(Beam) Beams;

// Those that carry the transmission's part in the span, in no order. They are the caller's to
// change, until the next call.
Beams mixer_beams(Mixer *mixer, const Transmission *sent, unsigned listener, Span span,
                  int64_t time_ns);

typedef struct {
    unsigned listener;
    double low_hz, rate_hz; // it takes real samples of the band from `low_hz` up, shifted to 0 Hz
    double own_noise;       // white, over that band
    bool lags;              // it asks for nothing until MIXER_LAG_GRAINS after its time
} PickupSpec;

// That saves half the work for a listener that takes one stretch after another.
enum { MIXER_LAG_GRAINS = 2 };

// The mixer owns it.
Pickup *mixer_add_pickup(Mixer *mixer, PickupSpec spec);

// In µPa. A listener does not hear itself.
void mixer_hear(Mixer *mixer, Pickup *pickup, int64_t first, size_t count, float *samples);
