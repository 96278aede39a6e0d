// From a sweep's journals to its results.
#pragma once

#include "sim/sweep/journal.h"

// Writes results.csv, means.csv and report.html in the first folder, and prints the table of means
// to `out`, unless that is NULL. It fails, naming the shards, if any run is missing. Nothing is
// written then.
bool results_merge(Names folders, bool with_figures, FILE *out, Error *error);
