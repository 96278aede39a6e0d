// A sweep in its folder: which runs are still to do, and the journal that takes them.
#pragma once

#include "cli/sweep/grid.h"
#include "cli/sweep/journal.h"

typedef struct {
    const char *scenario, *folder;
    Settings settings;
    Design design;
    Shard shard;
} SweepOrder;

typedef struct {
    uint32_t run;
    char *digest;
} Precedent;

// Starts zeroed.
typedef struct {
    Grid grid;
    LIST(uint32_t) pending;     // runs
    LIST(Precedent) precedents; // of each setting, the first run that any shard has finished
    FILE *journal;
} Sweep;

// The order must outlive it. Release it even if this fails.
bool sweep_open(Sweep *sweep, SweepOrder *order, Error *error);
// Once the pending runs are in the journal: writes the results, unless it is only one shard.
bool sweep_conclude(Sweep *sweep, const SweepOrder *order, Error *error);
void sweep_release(Sweep *sweep, SweepOrder *order);
