// Drives a run whose actors are at the other end of sockets.
#pragma once

#include "channel-emu/output/run.h"
#include "channel-emu/server/gate.h"

// Waits for the actors and the runners, runs to the end of the slots or of the programs, and tells
// them to leave. A launcher that sees one's process end may write "NAME CAUSE" lines to
// `exit_notices`; without one, it is -1.
bool hub_drive(Run *run, Gate *gate, int exit_notices, Error *error);
