// What libseajam.so exports for a sweep whose runs its host plays. See sim/library/library.h.
#pragma once

#include "cli/sweep/progress.h"

typedef struct HostedSweep HostedSweep;

// The request is JSON: `settings`; `axes`, each a key and a list of labels with their settings;
// `seeds`, `shard`, `shards`; and `guests`, a hash of the classes.
HostedSweep *seajam_sweep_open(const char *scenario, const char *folder, const char *request,
                               Error *error);
// As JSON: the runs that are still to do, the seed of each setting's first, and of each setting a
// finished run with its digest.
char *seajam_sweep_pending(const HostedSweep *hosted, Error *error);
// It stays the sweep's.
Scenario *seajam_sweep_scenario(const HostedSweep *hosted, size_t setting);
bool seajam_sweep_record(HostedSweep *hosted, size_t run, const char *summary, Error *error);
bool seajam_sweep_conclude(HostedSweep *hosted, Error *error);
void seajam_sweep_close(HostedSweep *hosted);
