// Where a jammer that learns would expect the node, found by running such a learner on the node's
// own frames. That costs more than all the rest of `dodge`, and against other losses it is only
// noise. So it rests until many frames are jammed, and must then show that those are the ones it
// foresees.
#pragma once

#include "node/policies/dodge/clues.h"

typedef struct Mirror Mirror;

Mirror *mirror_create(unsigned channels);
void mirror_destroy(Mirror *mirror);

// Fills in the clues that are foreseen, which point nowhere until it has shown that.
void mirror_reflect(Mirror *mirror, int64_t slot, Clues *clues);

// A frame was sent in the slot that it reflected last, and was jammed with this chance.
void mirror_note_frame(Mirror *mirror, unsigned channel, bool acked, float jammed);
