// A jammer takes one turn for each of its victims' slots, as far ahead of it as its sound needs.
#pragma once

#include "lib/phy/grid.h"

typedef enum {
    STRIKES_DATA,    // it senses, and then covers the frames
    STRIKES_SENSING, // it covers the window in which the nodes sense
    STRIKES_AT_WILL, // it has no aim
} Strikes;

typedef struct {
    int64_t slot;
    int64_t start_ns; // when it chooses, and begins to sense
    Interval burst;
} Turn;

// The turn after `last`, whose slot is -1 if there has been none. A turn that should have begun by
// now begins now, with what is left of its burst.
Turn turn_after(Turn last, const Setup *setup, Strikes strikes, int64_t now_ns);
