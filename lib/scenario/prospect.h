// What a live step means for the rest of a run, whose timing was settled without it.
#pragma once

#include "lib/scenario/change.h"
#include "lib/scenario/mover.h"

// A run as one of its slots begins.
typedef struct {
    int64_t slot;
    Situation situation;
    Mover *movers;
    ScriptLines ahead; // the lines still to come
} Standing;

Standing standing_at_start(const Scenario *scenario);
Standing standing_copy(const Scenario *scenario, const Standing *standing);
void standing_release(Standing *standing);

// `step` has led from `before` to `after`. This fails, blaming `place`, if the run could not go on
// from there. Otherwise it adds to both what the nodes and the emulator must now allow for, and
// gives any warning to the reader.
bool prospect_check(Reader *reader, const Standing *before, Standing *after, Step *step,
                    const Tree *place);
