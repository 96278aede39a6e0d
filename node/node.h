// A secondary node: a sender, a receiver, or both.
#pragma once

#include "node/stack.h"

extern const Behaviour node_behaviour;

// Where a node's UDP ports put and take datagrams. The actor must have had its first Wake.
Datagrams *node_datagrams(Actor *actor);
