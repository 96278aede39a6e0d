// A sweep's means over its seeds. They are worked out one setting at a time, so that they take no
// more memory as the settings grow.
#pragma once

#include "lib/report/mean.h"
#include "sim/sweep/journal.h"

// Starts with the journals alone, in which no run may be missing.
typedef struct {
    const Journals *journals;
    size_t setting;
    Mean *row;
} Means;

// One for each metric. They are valid until another setting is asked for.
const Mean *means_of(Means *means, size_t setting);
void means_release(Means *means);
