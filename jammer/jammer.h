// A jammer. For each slot it picks a channel by its strategy, senses it, and emits if no primary is
// there, as far as its duty cycle and its energy allow.
#pragma once

#include "lib/actor/actor.h"

extern const Behaviour jammer_behaviour;
extern const Kind *const strategies[];
