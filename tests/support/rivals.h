// Jammers for the stage. `dodge` was tuned on none of `unseen_rivals`: keep it so, or their figures
// will mean nothing.
#pragma once

#include "lib/learning/ranking.h"
#include "tests/support/stage.h"

// The chance that the channel is idle and reads so, given the last slot's primaries.
static inline double chance_clear(const Stage *stage, int64_t slot, unsigned channel) {
    const Scenario *scenario = stage->scenario;
    const PrimarySpec *chain = &scenario->actors.items[scenario_find(scenario, "licensee")].primary;
    double idle = stage->slots[slot - 1].busy[channel]
                      ? for_channel(chain->busy_to_idle, channel)
                      : 1 - for_channel(chain->idle_to_busy, channel);
    return idle * (1 - for_channel(scenario->sensing.false_alarm, channel));
}

// It knows the node's choice probabilities and the last slot's primaries: all but the secret draw.
static inline unsigned spy(Stage *stage, int64_t slot) {
    double harm[STAGE_CHANNELS] = {0};
    bool twin_is_true = false;
    for (unsigned i = 0; i < stage->shortlist.count; i++) {
        unsigned channel = stage->shortlist.channels[i];
        harm[channel] = chance_clear(stage, slot, channel);
        twin_is_true |= (int)channel == stage->slots[slot].channel;
    }
    if (!twin_is_true) // a spy that had lost track would flatter the node
        abort();
    return ranked(harm, STAGE_CHANNELS, 0);
}

// The channel of the n-th frame before a slot, from 1.
static inline unsigned frame_before(const Stage *stage, int64_t slot, unsigned n) {
    while (--slot >= 0)
        if (was_sent(&stage->slots[slot]) && --n == 0)
            return stage->slots[slot].channel;
    return 0;
}

static inline bool just_hit(const Stage *stage, int64_t slot) {
    const SlotTruth *last = &stage->slots[slot - 1];
    return was_sent(last) && last->aimed_at[last->channel] && !last->busy[last->channel];
}

static inline unsigned last_aim(const Stage *stage, int64_t slot) {
    unsigned channel = STAGE_CHANNELS - 1;
    while (channel && !stage->slots[slot - 1].aimed_at[channel])
        channel--;
    return channel;
}

static inline unsigned any_channel(Stage *stage) {
    return random_below(&stage->random, STAGE_CHANNELS);
}

// Now and then it steps to a neighbouring channel.
static inline unsigned wanderer(Stage *stage, int64_t slot) {
    unsigned step = random_chance(&stage->random, 0.5) ? 1 : STAGE_CHANNELS - 1;
    return (last_aim(stage, slot) + step * random_chance(&stage->random, 0.2)) % STAGE_CHANNELS;
}

// It sweeps downward, three channels every two slots.
static inline unsigned strider(Stage *stage, int64_t slot) {
    (void)stage;
    return slot / 2 * (STAGE_CHANNELS - 3) % STAGE_CHANNELS;
}

// It goes where the seventh frame back was.
static inline unsigned laggard(Stage *stage, int64_t slot) {
    return frame_before(stage, slot, 7);
}

// It goes where any one of the last five frames was.
static inline unsigned sampler(Stage *stage, int64_t slot) {
    return frame_before(stage, slot, 1 + random_below(&stage->random, 5));
}

// It stays while it hits, and after three misses it tries another channel.
static inline unsigned hunter(Stage *stage, int64_t slot) {
    double *misses = &stage->notes[0];
    *misses = just_hit(stage, slot) ? 0 : *misses + 1;
    if (*misses < 3)
        return last_aim(stage, slot);
    *misses = 0;
    return any_channel(stage);
}

// It learns by Q-learning where to strike, given the channel of the last frame.
static inline unsigned q_learner(Stage *stage, int64_t slot) {
    double *before = &stage->notes[frame_before(stage, slot - 1, 1) * STAGE_CHANNELS];
    double *now = &stage->notes[frame_before(stage, slot, 1) * STAGE_CHANNELS];
    double *value = &before[last_aim(stage, slot)];
    *value += 0.1 * (just_hit(stage, slot) + 0.5 * now[ranked(now, STAGE_CHANNELS, 0)] - *value);
    return random_chance(&stage->random, 0.1) ? any_channel(stage) : ranked(now, STAGE_CHANNELS, 0);
}

static inline double *counts_after_three(Stage *stage, int64_t slot) {
    unsigned context = 0;
    for (unsigned n = 1; n <= 3; n++)
        context = context * STAGE_CHANNELS + frame_before(stage, slot, n);
    return &stage->notes[context * STAGE_CHANNELS];
}

// It predicts from the last three frames, and never forgets.
static inline unsigned historian(Stage *stage, int64_t slot) {
    if (was_sent(&stage->slots[slot - 1]))
        counts_after_three(stage, slot - 1)[stage->slots[slot - 1].channel]++;
    return ranked(counts_after_three(stage, slot), STAGE_CHANNELS, 0);
}

// It sees all the primaries, and takes the channel that has been idle for longest.
static inline unsigned squatter(Stage *stage, int64_t slot) {
    for (unsigned k = 0; k < STAGE_CHANNELS; k++)
        stage->notes[k] = stage->slots[slot - 1].busy[k] ? 0 : stage->notes[k] + 1;
    return ranked(stage->notes, STAGE_CHANNELS, 0);
}

// It takes up another way every 250 slots.
static inline unsigned fickle(Stage *stage, int64_t slot) {
    static Rival *const ways[] = {sampler, wanderer, laggard, hunter, strider};
    return ways[slot / 250 % COUNT(ways)](stage, slot);
}

static const struct {
    const char *name;
    Rival *rival;
} unseen_rivals[] = {
    {"wanderer", wanderer},   {"strider", strider},   {"laggard", laggard},
    {"sampler", sampler},     {"hunter", hunter},     {"q-learner", q_learner},
    {"historian", historian}, {"squatter", squatter}, {"fickle", fickle},
};
