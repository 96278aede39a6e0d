// Decides which of the sounds in one channel of a recording are jamming. A window's class is only a
// clue: a whale's call, a sonar's ping or a modem's packet can look like a jammer for a moment.
#pragma once

#include "lib/detection/events.h"
#include "lib/detection/normal.h"

typedef struct Judge Judge;

typedef struct {
    Normal *normal; // is excused, or else is added to, if `is_learning`
    bool is_learning;
    bool heeds_levels; // a change of level may change a window's class, and not only make events
} Brief;

// Events go to the tracker. That and what is normal must outlive it.
Judge *judge_create(const Tuning *tuning, Brief brief, EventTracker *tracker);
void judge_destroy(Judge *judge);

// Takes the next window's belief about each sub-band, and revises it by what came before.
void judge_hear(Judge *judge, int64_t window, Belief *beliefs);
