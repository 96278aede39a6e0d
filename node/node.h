// A secondary node: a sender, a receiver, or both.
#pragma once

#include "lib/actor/actor.h"
#include "node/traffic/datagrams.h"

extern const Behaviour node_behaviour;
extern const Kind *const policies[];

// Where a node's UDP ports put and take datagrams. The actor must have had its first Wake.
Datagrams *node_datagrams(Actor *actor);
