// An actor that steers itself may be anywhere in its `area`, so what is worked out before a run
// must hold for all of that.
#pragma once

#include "lib/scenario/track.h"

// All the places that an actor may get to.
Area area_around(const ActorSpec *actor, const Track *track);

// Room for the moves that stand for two actors' roaming: one for each pair of extreme depths.
typedef struct {
    Leg legs[2][4];
    Track tracks[2];
} Roaming;

// Two actors' meeting on their tracks or, if either steers, on moves from where they are nearest to
// where they are farthest. `roaming` must outlive it.
Meeting area_meeting(const Scenario *scenario, const Track *tracks, unsigned first, unsigned second,
                     Roaming *roaming);
