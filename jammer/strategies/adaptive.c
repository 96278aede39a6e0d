// Learns how often each channel carries data, and mostly goes where that is highest.
#include "jammer/strategy.h"

#include "lib/learning/ranking.h"

static const double learning_rate = 0.1, exploration = 0.1;

static void *create(const Jammer *jammer) {
    double *traffic = NEW_ARRAY(double, jammer->channels);
    for (unsigned k = 0; k < jammer->channels; k++)
        traffic[k] = 1;
    return traffic;
}

static unsigned choose(Jammer *jammer, int64_t slot) {
    (void)slot;
    Random *random = &jammer->actor->random;
    return random_chance(random, exploration) ? random_below(random, jammer->channels)
                                              : ranked(jammer->state, jammer->channels, 0);
}

static void review(Jammer *jammer) {
    double *traffic = (double *)jammer->state + jammer->observed.channel;
    *traffic += learning_rate * ((jammer->observed.data_channel != NO_TARGET) - *traffic);
}

const Strategy adaptive_strategy = {{"adaptive"}, HEARS_OWN_CHANNEL, create, choose, review};
