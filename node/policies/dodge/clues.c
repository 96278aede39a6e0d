#include "node/policies/dodge/clues.h"

#include "lib/core/vectorised.h"
#include "lib/learning/fading.h"
#include "lib/learning/habit.h"
#include "node/policies/dodge/rhythm.h"

enum { RECENT, LATELY, USUALLY, AFTER_ONE, AFTER_TWO, HABITS };
enum { UNUSED, FAILED, ACKED, FATES };
_Static_assert((int)NO_FAVOURITE == NO_CHANNEL, "favourites serve as marks");

// For each frame.
static const float habit_rates[HABITS] = {0.6f, 0.1f, 0.0125f, 0.01f, 0.04f};
static const float hits_rate = 0.45f, hits_next_rate = 0.17f;
static const float displacement = 0.65f; // how far a hit on one channel clears the others
// For each slot.
static const float seen_rate = 0.11f, last_hit_fading = 0.025f, hits_fading = 0.09f;

// The marks of habit h run from first_marks[h] to first_marks[h + 1].
static const unsigned first_marks[HABITS + 1] = {MARK_RECENT,    MARK_LATELY,    MARK_USUALLY,
                                                 MARK_AFTER_ONE, MARK_AFTER_TWO, MARK_LATE};

typedef struct {
    unsigned fate;
    int channel; // the one used last, by the slot's end
} Entry;

struct ClueTracker {
    unsigned channels, width;
    int64_t slot;
    Entry entries[SLOTS_RECALLED]; // from the open slot backward
    unsigned last_used, used_before;
    int last_acked;
    Habit habits[HABITS];
    Rhythm *rhythm;
    float *last_hit, *hits, *just_seen, *seen, *sightings, *hits_next;
    float rows[];
};

ClueTracker *clues_create(unsigned channels) {
    unsigned width = round_up(channels, LANES);
    ClueTracker *tracker = allocate(1, sizeof *tracker + (5 + channels) * width * sizeof(float));
    *tracker = (ClueTracker){channels,
                             width,
                             .last_acked = NO_CHANNEL,
                             .rhythm = rhythm_create(channels),
                             .last_hit = tracker->rows,
                             .hits = tracker->rows + width,
                             .just_seen = tracker->rows + 2 * width,
                             .seen = tracker->rows + 3 * width,
                             .sightings = tracker->rows + 4 * width,
                             .hits_next = tracker->rows + 5 * width};
    const unsigned contexts[HABITS] = {
        1, 1, 1, [AFTER_ONE] = channels * FATES, [AFTER_TWO] = habit_pairs(channels)};
    for (unsigned h = 0; h < HABITS; h++)
        tracker->habits[h] = habit_create(channels, contexts[h], habit_rates[h]);
    for (unsigned i = 0; i < SLOTS_RECALLED; i++)
        tracker->entries[i].channel = NO_CHANNEL;
    return tracker;
}

void clues_destroy(ClueTracker *tracker) {
    for (unsigned h = 0; h < HABITS; h++)
        habit_release(&tracker->habits[h]);
    rhythm_destroy(tracker->rhythm);
    free(tracker);
}

int clues_sent(const ClueTracker *tracker, unsigned slots_ago) {
    const Entry *entry = &tracker->entries[slots_ago];
    return entry->fate == UNUSED ? NO_CHANNEL : entry->channel;
}

static Lanes *lanes(float *row, unsigned channel) {
    return (Lanes *)&row[channel];
}

VECTORISED static void advance_slot(ClueTracker *tracker) {
    for (unsigned i = SLOTS_RECALLED - 1; i > 0; i--)
        tracker->entries[i] = tracker->entries[i - 1];
    tracker->entries[0].fate = UNUSED;
    for (unsigned k = 0; k < tracker->width; k += LANES) {
        Lanes sightings = *lanes(tracker->just_seen, k) = *lanes(tracker->sightings, k);
        *lanes(tracker->sightings, k) = (Lanes){0};
        *lanes(tracker->seen, k) = FADED(*lanes(tracker->seen, k), sightings, seen_rate);
        *lanes(tracker->last_hit, k) = FADED(*lanes(tracker->last_hit, k), 0, last_hit_fading);
        *lanes(tracker->hits, k) = FADED(*lanes(tracker->hits, k), 0, hits_fading);
    }
}

static void mark(const ClueTracker *tracker, unsigned clearest, int marks[MARKS]) {
    for (unsigned h = 0; h < HABITS; h++)
        for (unsigned i = first_marks[h]; i < first_marks[h + 1]; i++)
            marks[i] = tracker->habits[h].now->favourites[i - first_marks[h]];
    for (unsigned i = MARK_LATE; i < MARK_JUST_ACKED; i++)
        marks[i] = tracker->entries[2 + i - MARK_LATE].channel;
    marks[MARK_JUST_ACKED] = tracker->entries[1].fate == ACKED ? tracker->last_acked : NO_CHANNEL;
    marks[MARK_LAST_ACKED] = tracker->last_acked;
    marks[MARK_SENT_BEFORE_LAST] = clues_sent(tracker, 2);
    marks[MARK_CLEAREST] = (int)clearest;
}

static float *hits_next(const ClueTracker *tracker) {
    return &tracker->hits_next[tracker->last_used * tracker->width];
}

void clues_for_slot(ClueTracker *tracker, int64_t slot, unsigned clearest, Clues *clues) {
    for (int64_t pages = earlier(slot - tracker->slot, SLOTS_RECALLED); pages > 0; pages--)
        advance_slot(tracker);
    tracker->slot = slot;
    Habit *habits = tracker->habits;
    habit_enter(&habits[AFTER_ONE], tracker->last_used * FATES + tracker->entries[1].fate);
    habit_enter(&habits[AFTER_TWO], tracker->last_used * tracker->channels + tracker->used_before);

    mark(tracker, clearest, clues->marks);
    clues->levels[LEVEL_LATELY] = habits[LATELY].now->shares;
    clues->levels[LEVEL_USUALLY] = habits[USUALLY].now->shares;
    clues->levels[LEVEL_AFTER_ONE] = habits[AFTER_ONE].now->shares;
    clues->levels[LEVEL_LAST_HIT] = tracker->last_hit;
    clues->levels[LEVEL_HITS] = tracker->hits;
    clues->levels[LEVEL_HITS_NEXT] = hits_next(tracker);
    clues->levels[LEVEL_RHYTHM] = rhythm_forecast(tracker->rhythm, slot);
    clues->levels[LEVEL_JUST_SEEN] = tracker->just_seen;
    clues->levels[LEVEL_SEEN] = tracker->seen;
}

Clues clues_foresee(const ClueTracker *tracker, const Clues *now, unsigned channel,
                    unsigned slots_ahead) {
    Clues clues = *now;
    int *marks = clues.marks;
    marks[MARK_RECENT] = marks[MARK_LAST_ACKED] = (int)channel;
    for (int from = MARK_RECENT, to = from + 1; from < MARK_LATELY && to < MARK_LATELY; from++)
        if (now->marks[from] != (int)channel)
            marks[to++] = now->marks[from];
    const Tendency *after_one = habit_in(&tracker->habits[AFTER_ONE],
                                         channel * FATES + (slots_ahead == 1 ? ACKED : UNUSED));
    const Tendency *after_two =
        habit_in(&tracker->habits[AFTER_TWO], channel * tracker->channels + tracker->last_used);
    memcpy(&marks[MARK_AFTER_ONE], after_one->favourites,
           (MARK_AFTER_TWO - MARK_AFTER_ONE) * sizeof *marks);
    memcpy(&marks[MARK_AFTER_TWO], after_two->favourites,
           (MARK_LATE - MARK_AFTER_TWO) * sizeof *marks);
    clues.levels[LEVEL_AFTER_ONE] = after_one->shares;
    marks[MARK_JUST_ACKED] = slots_ahead == 1 ? (int)channel : NO_CHANNEL;
    marks[MARK_SENT_BEFORE_LAST] = slots_ahead == 2 ? (int)channel : NO_CHANNEL;
    marks[MARK_CLEAREST] = (int)channel;
    clues.levels[LEVEL_RHYTHM] = rhythm_forecast(tracker->rhythm, tracker->slot + slots_ahead);
    return clues;
}

static void note_jamming(ClueTracker *tracker, unsigned channel, float jammed) {
    for (unsigned k = 0; k < tracker->channels; k++)
        tracker->last_hit[k] *= 1 - displacement * jammed;
    tracker->last_hit[channel] = jammed;
    fade(&tracker->hits[channel], jammed, hits_rate);
    fade(&hits_next(tracker)[channel], jammed, hits_next_rate);
    rhythm_learn(tracker->rhythm, tracker->slot, channel, jammed);
}

void clues_note_frame(ClueTracker *tracker, unsigned channel, bool acked, float jammed) {
    note_jamming(tracker, channel, jammed);
    for (unsigned h = 0; h < HABITS; h++)
        habit_count(&tracker->habits[h], channel);
    tracker->entries[0] = (Entry){acked ? ACKED : FAILED, (int)channel};
    tracker->used_before = tracker->last_used;
    tracker->last_used = channel;
    if (acked)
        tracker->last_acked = (int)channel;
}

void clues_note_sighting(ClueTracker *tracker, unsigned channel) {
    tracker->sightings[channel] = 1;
}
