// Whether two scenarios come to the same, judged by the values of the keys that count in each.
#pragma once

#include "lib/scenario/scenario.h"

// False only if inline runs of the two must give the same metrics. The object `reasons` then gains,
// as its keys, why those values that do differ have no effect.
bool scenarios_may_differ(const Scenario *a, const Scenario *b, json_t *reasons);
