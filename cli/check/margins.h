// How loud each jammer and primary is beside a link's frames and Acks.
#pragma once

#include "lib/scenario/track.h"

// At the start and, where that changes, at its least and most in the run.
void margins_print(const Scenario *scenario, const Track *tracks, unsigned sender,
                   unsigned receiver);
