// How the scenario's programs ended, as the summary's `programs` has it.
#pragma once

#include "lib/scenario/scenario.h"

// Whether an expectation is on the program's status, and so is its judge.
bool status_is_expected(const Scenario *scenario, const ProgramSpec *program);

// Puts the outcomes, an object by name, in the summary, and judges the expectations on them.
void outcomes_add(json_t *summary, const Scenario *scenario, json_t *outcomes);
