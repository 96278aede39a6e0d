// The channel most likely to be idle, by the true parameters and its own readings.
#include "jammer/strategy.h"

#include "lib/learning/beliefs.h"

static void *create(const Jammer *jammer) {
    return beliefs_create(jammer->setup->priors, jammer->channels);
}

static unsigned choose(Jammer *jammer, int64_t slot) {
    return beliefs_best(jammer->state, jammer->setup->priors, slot);
}

static void review(Jammer *jammer) {
    const Observation *observed = &jammer->observed;
    if (observed->sensed)
        beliefs_observe(jammer->state, jammer->setup->priors, observed->channel,
                        observed->read_busy);
}

const Strategy myopic_strategy = {
    {"myopic", .priors = PRIORS_OWN}, HEARS_NONE, create, choose, review};
