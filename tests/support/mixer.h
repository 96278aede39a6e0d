// A learning jammer that is kept back from all tuning, to check that `dodge` holds out against
// learners and not just against `learner`. It has no net: it counts what followed in many contexts,
// and mixes the counts' log-odds as a data compressor does. It knows what a jammer would: the
// frames, their Acks, its own strikes, and whether a primary prevented those.
#pragma once

#include "lib/learning/ranking.h"
#include "tests/support/stage.h"

#include <math.h>

enum { MIXER_CONTEXTS = 14, MIXER_INPUTS = 2 * MIXER_CONTEXTS + 1, MIXER_CELL_BITS = 16 };

// How often a frame has come on a channel in one context: over a long memory, and a short one.
typedef struct {
    float visits, shares[2];
} MixerCell;

typedef struct {
    MixerCell cells[MIXER_CONTEXTS][1 << MIXER_CELL_BITS];
    double weights[MIXER_INPUTS], squared_slopes[MIXER_INPUTS];
    // Of the latest forecast.
    MixerCell *used[STAGE_CHANNELS][MIXER_CONTEXTS];
    double inputs[STAGE_CHANNELS][MIXER_INPUTS], chances[STAGE_CHANNELS];
} Mixer;

// The last slots as they bear on one channel, a digit each.
static inline uint64_t mixer_story(const Stage *stage, int64_t slot, unsigned channel, int slots,
                                   bool with_strikes) {
    uint64_t story = 0;
    for (int64_t past = later(0, slot - slots); past < slot; past++) {
        const SlotTruth *truth = &stage->slots[past];
        unsigned frame = !was_sent(truth)                  ? 0
                         : truth->channel != (int)channel  ? 1
                         : truth->outcome == OUTCOME_ACKED ? 2
                                                           : 3;
        unsigned strike = with_strikes && truth->aimed_at[channel] ? 1 + truth->busy[channel] : 0;
        story = 12 * story + 3 * frame + strike;
    }
    return story;
}

// The last slots' channels and outcomes.
static inline uint64_t mixer_trail(const Stage *stage, int64_t slot, int slots) {
    uint64_t trail = 0;
    for (int64_t past = later(0, slot - slots); past < slot; past++) {
        const SlotTruth *truth = &stage->slots[past];
        trail = 32 * trail +
                (was_sent(truth) ? 1 + 2 * truth->channel + (truth->outcome == OUTCOME_ACKED) : 0);
    }
    return trail;
}

// The channel's latest frames: the age of each in octaves, and whether it was acknowledged.
static inline uint64_t mixer_ages(const Stage *stage, int64_t slot, unsigned channel, int frames) {
    uint64_t ages = 0;
    for (int64_t age = 1; age <= earlier(slot, 64) && frames; age++) {
        const SlotTruth *truth = &stage->slots[slot - age];
        if (was_sent(truth) && truth->channel == (int)channel) {
            ages = 32 * ages + 2 * (1 + ilogb((double)age)) + (truth->outcome == OUTCOME_ACKED);
            frames--;
        }
    }
    return ages;
}

static inline void mixer_look_up(Mixer *mixer, const Stage *stage, int64_t slot, unsigned k) {
    const uint64_t own = (uint64_t)(k + 1) << 56; // without this, the channels share a context
    const uint64_t contexts[MIXER_CONTEXTS] = {
        own,
        own + mixer_trail(stage, slot, 1),
        own + mixer_trail(stage, slot, 2),
        own + mixer_story(stage, slot, k, 1, true),
        own + mixer_story(stage, slot, k, 2, true),
        own + mixer_story(stage, slot, k, 4, false),
        own + mixer_ages(stage, slot, k, 1),
        own + mixer_ages(stage, slot, k, 2),
        mixer_story(stage, slot, k, 2, true),
        mixer_story(stage, slot, k, 3, true),
        mixer_story(stage, slot, k, 4, false),
        mixer_story(stage, slot, k, 6, false),
        mixer_ages(stage, slot, k, 2),
        mixer_ages(stage, slot, k, 3),
    };
    for (unsigned i = 0; i < MIXER_CONTEXTS; i++) {
        uint64_t hash = contexts[i] * UINT64_C(0x9e3779b97f4a7c15) >> (64 - MIXER_CELL_BITS);
        MixerCell *cell = mixer->used[k][i] = &mixer->cells[i][hash];
        double confidence = cell->visits / (cell->visits + 4);
        for (unsigned memory = 0; memory < 2; memory++) {
            double share = 0.01 + 0.98 * cell->shares[memory];
            mixer->inputs[k][2 * i + memory] =
                confidence * log(share / (1 - share) * (STAGE_CHANNELS - 1));
        }
    }
    mixer->inputs[k][MIXER_INPUTS - 1] =
        slot && stage->slots[slot - 1].aimed_at[k] && stage->slots[slot - 1].busy[k];
}

// The weights climb the log-likelihood by AdaGrad.
static inline void mixer_learn(Mixer *mixer, unsigned channel) {
    static const float memories[2] = {500, 30};
    for (unsigned i = 0; i < MIXER_INPUTS; i++) {
        double slope = mixer->inputs[channel][i];
        for (unsigned k = 0; k < STAGE_CHANNELS; k++)
            slope -= mixer->chances[k] * mixer->inputs[k][i];
        mixer->squared_slopes[i] += slope * slope;
        mixer->weights[i] += 0.05 * slope / sqrt(mixer->squared_slopes[i] + 0.01);
    }
    for (unsigned k = 0; k < STAGE_CHANNELS; k++)
        for (unsigned i = 0; i < MIXER_CONTEXTS; i++) {
            MixerCell *cell = mixer->used[k][i];
            for (unsigned memory = 0; memory < 2; memory++) {
                float share = cell->visits ? cell->shares[memory] : 1.0f / STAGE_CHANNELS;
                float rate = 1 / fminf(cell->visits + 2, memories[memory]);
                cell->shares[memory] = share + rate * ((k == channel) - share);
            }
            cell->visits++;
        }
}

static inline unsigned context_mixer(Stage *stage, int64_t slot) {
    static Mixer mixer;
    if (slot == 0) {
        memset(&mixer, 0, sizeof mixer);
        for (unsigned i = 0; i < MIXER_INPUTS; i++)
            mixer.weights[i] = 1.0 / MIXER_INPUTS;
    } else if (was_sent(&stage->slots[slot - 1])) {
        mixer_learn(&mixer, stage->slots[slot - 1].channel);
    }
    double total = 0;
    for (unsigned k = 0; k < STAGE_CHANNELS; k++) {
        mixer_look_up(&mixer, stage, slot, k);
        double score = 0;
        for (unsigned i = 0; i < MIXER_INPUTS; i++)
            score += mixer.weights[i] * mixer.inputs[k][i];
        total += mixer.chances[k] = exp(score);
    }
    for (unsigned k = 0; k < STAGE_CHANNELS; k++)
        mixer.chances[k] /= total;
    return ranked(mixer.chances, STAGE_CHANNELS, 0);
}
