// All the sound that is in the water, and what of it reaches an actor.
#pragma once

#include "channel-emu/medium/geometry.h"

typedef struct Water Water;

// A transmission, at its source.
typedef struct {
    int64_t start_ns, end_ns;
    Span span;
    double power;
    unsigned source;
    Role role;
    Waveform waveform;
} Transmission;

// A transmission, at a listener.
typedef struct {
    int64_t start_ns, end_ns;
    double power; // within the span that was asked for
    const Transmission *transmission;
} Sound;

typedef SLICE(const Sound) Sounds;

Water *water_create(const Band *band, Geometry *geometry);
void water_destroy(Water *water);

void water_add(Water *water, const Transmission *transmission);

// Forgets the emissions that ended before then.
void water_forget(Water *water, int64_t before_ns);

// Ends, at that time, whatever the source is emitting.
void water_silence(Water *water, unsigned source, int64_t time_ns);

// The sounds of other actors that reach the listener within the span and the time. They are valid
// until the next call of any of these functions.
Sounds water_sounds(Water *water, unsigned listener, Span span, int64_t from_ns, int64_t to_ns);

// Whether a primary or a jammer stands above the noise there, at any moment of the time.
bool water_is_blocked(Water *water, unsigned listener, unsigned channel, int64_t from_ns,
                      int64_t to_ns);

// Whether any primary, near or far, is emitting on the channel.
bool water_has_primary(const Water *water, unsigned channel, int64_t time_ns);

// The share of a transmission's power that lies within the span.
double transmission_share(const Transmission *transmission, Span span);
