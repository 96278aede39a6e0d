// Any channel, with equal chances.
#include "jammer/strategy.h"

static unsigned choose(Jammer *jammer, int64_t slot) {
    (void)slot;
    return random_below(&jammer->actor->random, jammer->channels);
}

const Strategy random_strategy = {{"random"}, .choose = choose};
