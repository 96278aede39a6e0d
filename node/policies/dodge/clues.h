// What might tell where a jammer will strike: what it can have overheard of the node, and where it
// has struck before. No clue is believed until it has proved itself; see threat.h.
#pragma once

#include "node/policy.h"

enum { SLOTS_RECALLED = 8 };

// Clues that point at one channel, or at NO_CHANNEL. Those with several places go by rank or by
// lag.
enum {
    MARK_RECENT,                         // the channels used last
    MARK_LATELY = MARK_RECENT + 4,       // those used most in the last ten frames or so
    MARK_USUALLY = MARK_LATELY + 2,      // and in the last hundred
    MARK_AFTER_ONE = MARK_USUALLY + 2,   // those used most after this channel and outcome
    MARK_AFTER_TWO = MARK_AFTER_ONE + 4, // and after these two channels
    MARK_LATE = MARK_AFTER_TWO + 2,      // the one used last, as known 1, 2, ... slots late
    MARK_JUST_ACKED = MARK_LATE + 4,     // in the last slot
    MARK_LAST_ACKED,                     // however long ago
    MARK_SENT_BEFORE_LAST,               // two slots ago
    MARK_CLEAREST,                       // the obvious choice
    MARK_FORESEEN,                       // the likeliest, to a learner: see mirror.h
    MARKS = MARK_FORESEEN + 4,
};

// Clues that give each channel a number of about 0 to 1.
enum {
    LEVEL_LATELY, // shares of the frames, as for the marks
    LEVEL_USUALLY,
    LEVEL_AFTER_ONE,
    LEVEL_LAST_HIT,  // where a jammer would be if it had stayed put
    LEVEL_HITS,      // how much it has been jammed lately
    LEVEL_HITS_NEXT, // and when it followed the channel used last
    LEVEL_RHYTHM,    // and at this point of the jammer's period
    LEVEL_JUST_SEEN, // a sniffer has just called it jammed
    LEVEL_SEEN,      // or has lately
    LEVEL_FORESEEN,  // its chance over the likeliest's, to a learner
    LEVEL_ROUGH_AIM, // the chance of being struck by a learner that is roughly like the mirror's
    LEVEL_CLOSE_AIM, // or closely
    LEVEL_LAST_AIM,  // roughly, in the last slot
    LEVELS,
};

typedef struct {
    int marks[MARKS];
    const float *levels[LEVELS]; // each is padded to whole Lanes
} Clues;

typedef struct ClueTracker ClueTracker;

ClueTracker *clues_create(unsigned channels);
void clues_destroy(ClueTracker *tracker);

// Moves on to a slot, from 0 up. The clues are valid until the next call of any kind. Those that
// are foreseen are left to the mirror.
void clues_for_slot(ClueTracker *tracker, int64_t slot, unsigned clearest, Clues *clues);

// A guess at the clues of a later slot, if a frame on `channel` is acknowledged in the open one and
// none is sent between.
Clues clues_foresee(const ClueTracker *tracker, const Clues *now, unsigned channel,
                    unsigned slots_ahead);

// A frame was sent in the open slot, and was jammed with this chance.
void clues_note_frame(ClueTracker *tracker, unsigned channel, bool acked, float jammed);
void clues_note_sighting(ClueTracker *tracker, unsigned channel);

// The channel that it sent on that many slots before the open one, or NO_CHANNEL.
int clues_sent(const ClueTracker *tracker, unsigned slots_ago);
