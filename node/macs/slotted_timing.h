// Derives the parts of the slot, and the warm-up, that a scenario leaves open, and checks the rest.
#pragma once

#include "lib/scenario/scenario.h"

bool slotted_derive_timing(Scenario *scenario, Error *error);
