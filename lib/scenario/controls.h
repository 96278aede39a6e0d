// The keys that may change during a run, for a page to offer. Each is an object with its `key`, its
// `value`, and any `unit` and `choices`. The caller owns the list.
#pragma once

#include "lib/scenario/scenario.h"

#include <jansson.h>

json_t *controls_of_sea(const Sea *sea);

// With the options of its present kind. `at` and `waypoints` have no value, since they move on.
json_t *controls_of_actor(const Scenario *scenario, const ActorSpec *actor);
