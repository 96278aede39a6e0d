// Where an actor is, and the part of its route that is still ahead.
#pragma once

#include "lib/scenario/scenario.h"

typedef struct {
    Position at;
    Positions route;
    double speed_mps;
} Mover;

Mover mover_start(const ActorSpec *actor);
void mover_apply(Mover *mover, const Change *change);
void mover_travel(Mover *mover, double seconds);

static inline bool mover_is_moving(const Mover *mover) {
    return mover->route.count && mover->speed_mps > 0;
}
