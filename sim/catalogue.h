// All that seajam is built with, for the scenario reader.
#pragma once

#include "lib/scenario/scenario.h"

extern const Catalogue catalogue;

// Reads a file or a shipped scenario with it, and checks the metrics that the scenario expects.
Scenario *catalogue_load(const char *name, Names settings, Error *error);
