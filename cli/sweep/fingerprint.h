// Hashes of what decides a sweep's results, so that those of different sweeps never mix.
#pragma once

#include "cli/sweep/design.h"

// Fills in `build`, from the bytes of the running program, or of the library that Python runs.
bool fingerprint_build(Design *design, Error *error);

// Fills in `fingerprint`, from the rest of the design and the scenario of each setting.
void fingerprint_sweep(Design *design, Scenario *const *scenarios);
