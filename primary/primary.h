// A primary user: a two-state Markov chain on one channel, which emits for whole slots.
#pragma once

#include "lib/actor/actor.h"

extern const Behaviour primary_behaviour;
