// seajam-view, started beside a run. It stays on the host, whatever carries the run.
#pragma once

#include "lib/core/error.h"

#include <sys/types.h>

typedef struct {
    pid_t process;
    int lifeline; // it ends when this closes
} Viewer;

// Returns once the page's URL is printed. `address` may be NULL, for a free port on loopback.
bool viewer_start(Viewer *viewer, const char *folder, const char *address, Error *error);
void viewer_stop(Viewer *viewer);
