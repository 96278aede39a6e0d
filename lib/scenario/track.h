// Where each actor gets to in a run, worked out beforehand from its route and the script.
#pragma once

#include "lib/scenario/scenario.h"

// A straight move at a steady speed and level. Both ends are included, and may lie between slots.
typedef struct {
    double from_slot, to_slot;
    Position from, to;
    double level_db;
} Leg;

// In order. There is none for the slots in which the actor is inactive.
typedef LIST(Leg) Track;

// One for each actor, if a slot lasts that long.
Track *tracks_create(const Scenario *scenario, int64_t slot_ns);
void tracks_destroy(Track *tracks, size_t count);

// NULL if the actor is inactive then.
const Leg *track_leg(const Track *track, double slot);

Position leg_position(const Leg *leg, double slot);
