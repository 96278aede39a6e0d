// Where the actors are, and what the sea does to sound between them. It is a snapshot, which
// changes only at the start of a slot.
#pragma once

#include "lib/scenario/scenario.h"

typedef struct Geometry Geometry;

typedef struct {
    int64_t delay_ns;
    double gain; // received power over source power
} Coupling;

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
Path geometry_path(const Geometry *geometry, unsigned from, unsigned to);

// For sound that `from` sent when it was at `origin`.
Coupling geometry_coupling_from(const Geometry *geometry, Position origin, unsigned from,
                                unsigned to, double frequency_hz);

// These remember their results until something changes.
Coupling geometry_coupling(Geometry *geometry, unsigned from, unsigned to, double frequency_hz);
double geometry_channel_noise(Geometry *geometry, unsigned channel);
double geometry_noise(Geometry *geometry, Span span);
