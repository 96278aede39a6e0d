// The keys that belong to some policies or strategies, and that the others ignore.
#pragma once

#include "lib/scenario/scenario.h"

// Whether the actor's policy or strategy has this key for its own.
bool behaviour_has_key(const ActorSpec *actor, const char *key);

// Says so if the key belongs only to other policies or strategies than the actor's; else NULL.
const char *why_behaviour_ignores(const ActorSpec *actor, const char *key, Arena *memory);
