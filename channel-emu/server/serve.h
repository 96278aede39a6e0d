// One run, for actors and programs that come over sockets.
#pragma once

#include "channel-emu/output/run.h"

// Its first line of output is this, and then the endpoint that it listens on.
#define LISTENING_PREFIX "Listening on "

typedef struct {
    const char *key;      // the file with the emulator's
    const char *endpoint; // NULL for a free port on loopback
    int exit_notices;     // as for hub_drive()
    RunOptions run;
} Service;

// The caller owns the summary, which even a failed run gives if it got under way; else it is NULL.
bool serve(const Scenario *scenario, const Service *service, json_t **summary, Error *error);
