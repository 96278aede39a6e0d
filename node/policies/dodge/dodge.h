// The reasoning of the `dodge` policy; docs/dodge.md tells how it works. Its shortlist draws
// no random numbers, so whoever knows its history knows it. Only the pick from that is secret.
#pragma once

#include "node/policy.h"

enum { SHORTLIST_LIMIT = 4 };

typedef struct {
    unsigned count, channels[SHORTLIST_LIMIT];
} Shortlist;

typedef struct Dodge Dodge;

Dodge *dodge_create(unsigned channels);
void dodge_destroy(Dodge *dodge);

// The channels to pick from, with equal chances. Slots ascend, but may skip. `gains` may be NULL.
Shortlist dodge_shortlist(Dodge *dodge, int64_t slot, const double *gains);
// Where to go in the next slots, if a frame on `channel` is acknowledged in this one: each choice
// counts only if those before it have failed. `luck` picks among the nearly equal.
void dodge_plan(Dodge *dodge, unsigned channel, const double *gains, Random *luck,
                uint8_t itinerary[ITINERARY_SLOTS]);
// How the pick from the latest shortlist went.
void dodge_learn(Dodge *dodge, unsigned channel, Outcome outcome);
void dodge_hear(Dodge *dodge, const Verdicts *verdicts);
