// Finds a varied key whose values would only give the same rows again.
#pragma once

#include "cli/sweep/design.h"

// Fails, and says why, if a key changes nothing in any setting. There is a scenario for each.
bool variation_check(const Design *design, Scenario *const *scenarios, Error *error);
