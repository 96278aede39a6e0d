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

// Carries the actors one slot along their routes.
void geometry_advance(Geometry *geometry);
void geometry_apply(Geometry *geometry, const Step *step);

const Sea *geometry_sea(const Geometry *geometry);
Position geometry_position(const Geometry *geometry, unsigned actor);
Path geometry_path(const Geometry *geometry, unsigned from, unsigned to);

// These two remember their results until something changes.
Coupling geometry_coupling(Geometry *geometry, unsigned from, unsigned to, double frequency_hz);
double geometry_noise(Geometry *geometry, Span span);
