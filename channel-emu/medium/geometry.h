// Where the actors are, and what the sea does to sound between them. It is a snapshot, which
// changes only at the start of a slot.
#pragma once

#include "channel-emu/medium/multipath.h"

typedef struct Geometry Geometry;

Geometry *geometry_create(const Scenario *scenario);
void geometry_destroy(Geometry *geometry);

// Carries the actors along their routes, and then applies the step, if there is one. False if
// nothing can have changed.
bool geometry_advance(Geometry *geometry, double seconds, const Step *step);
// After an advance that gave true: where the actor was before it, or NULL if it has stayed.
const Position *geometry_moved_from(const Geometry *geometry, unsigned actor);
double geometry_speed_mps(const Geometry *geometry, unsigned actor);

const Sea *geometry_sea(const Geometry *geometry);
Position geometry_position(const Geometry *geometry, unsigned actor);
// Its rays are valid until the next call of any of these functions.
Path geometry_path(const Geometry *geometry, unsigned from, unsigned to);
// NULL if the sea neither echoes nor fades.
Multipath *geometry_multipath(const Geometry *geometry);

// How fast the path of the strongest ray is shortening.
double geometry_closing_mps(const Geometry *geometry, unsigned from, unsigned to, Span span);

// A coupling is the delay of what a receiver gathers, and the gain of all rays, with no fading.
// This one is for sound that `from` sent when it was at `origin`.
Tap geometry_coupling_from(const Geometry *geometry, Position origin, unsigned from, unsigned to,
                           double frequency_hz);

// These remember their results until something changes.
Tap geometry_coupling(Geometry *geometry, unsigned from, unsigned to, double frequency_hz);
double geometry_channel_noise(Geometry *geometry, unsigned channel);
double geometry_noise(Geometry *geometry, Span span);
