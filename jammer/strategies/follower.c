// Goes where data was heard last.
#include "jammer/strategy.h"

#include "lib/learning/ranking.h"

static unsigned choose(Jammer *jammer, int64_t slot) {
    (void)slot;
    return ranked(jammer->last_used, jammer->channels, jammer->setup->rank);
}

const Strategy follower_strategy = {{"follower"}, HEARS_ALL_CHANNELS, .choose = choose};
