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

// Walks through the times in which two actors are both active, a pair of legs at a time. Set only
// the tracks to begin with.
typedef struct {
    const Track *first, *second;
    const Leg *legs[2];
    double from_slot, to_slot; // whole, since actors move only as a slot begins
    size_t passed[2];
} Meeting;

bool meeting_next(Meeting *meeting);

// Into how many steps to cut it, to sample what varies with position. 0 if neither moves.
unsigned meeting_steps(const Meeting *meeting);
double meeting_slot(const Meeting *meeting, unsigned step, unsigned steps);
