#pragma once

#include "lib/scenario/scenario.h"

// Fails, as bad input, if the scenario needs other processes or the wall clock.
bool library_can_play(const Scenario *scenario, Error *error);
