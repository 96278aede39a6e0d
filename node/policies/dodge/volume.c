#include "node/policies/dodge/volume.h"

#include "node/settings.h"

enum { FIRST_TRIALS = 8, TRIAL_MEMORY = 24, FRAMES_A_TRIAL = 16, MOST_FAILURES = 4 };
static const float least_share = 0.95f;
static const double needed_eb_n0_db = 10.5; // a frame of 750 bits is then lost once in a thousand

double volume_choose(Volume *volume, const Setup *setup) {
    const NetworkSetup *network = node_network(setup->node);
    double level_db = setup->level_db;
    bool is_due = volume->trials < FIRST_TRIALS || volume->quiet_frames >= FRAMES_A_TRIAL ||
                  volume->failures >= MOST_FAILURES;
    for (size_t i = 0; !is_due && i < network->n_levels_db && i < LEVEL_COUNT_LIMIT; i++)
        if (volume->enough[i] >= least_share)
            level_db = fmin(level_db, network->levels_db[i]);
    volume->is_trial = level_db == setup->level_db;
    return volume->is_trial ? 0 : level_db;
}

void volume_learn(Volume *volume, const Setup *setup, Feedback feedback) {
    const NetworkSetup *network = node_network(setup->node);
    if (feedback.outcome != OUTCOME_ACKED && feedback.outcome != OUTCOME_FAILED)
        return;
    volume->failures = feedback.outcome == OUTCOME_ACKED ? 0 : volume->failures + 1;
    volume->quiet_frames = volume->is_trial ? 0 : volume->quiet_frames + 1;
    if (!volume->is_trial || isnan(feedback.sinr_db))
        return;
    volume->trials += volume->trials < TRIAL_MEMORY;
    double spare_db =
        feedback.sinr_db + to_db(setup->band->channel_hz / setup->node->bit_rate) - needed_eb_n0_db;
    for (size_t i = 0; i < network->n_levels_db && i < LEVEL_COUNT_LIMIT; i++) {
        bool would_do = setup->level_db - network->levels_db[i] <= spare_db;
        volume->enough[i] += ((float)would_do - volume->enough[i]) / (float)volume->trials;
    }
}
