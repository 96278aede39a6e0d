// Stays on its `channel` or, without one, on the best channel for a node.
#include "jammer/strategy.h"

#include "lib/learning/hmm.h"
#include "lib/learning/ranking.h"

static void *create(const Jammer *jammer) {
    return NEW_ARRAY(double, jammer->channels);
}

static unsigned choose(Jammer *jammer, int64_t slot) {
    (void)slot;
    if (jammer_pin(jammer) != UNSET)
        return jammer_pin(jammer);
    double *worth = jammer->state;
    for (unsigned k = 0; k < jammer->channels; k++) {
        const ChannelModel *prior = jammer->setup->priors[k];
        worth[k] = idle_share(prior->busy_to_idle, prior->idle_to_busy) * (1 - prior->false_alarm);
    }
    return ranked(worth, jammer->channels, jammer->setup->rank);
}

const Strategy static_strategy = {{"static", PINNABLE, PRIORS_VICTIMS}, HEARS_NONE, create, choose};
