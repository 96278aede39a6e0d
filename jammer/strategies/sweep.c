// One channel up in each slot. Several copies spread evenly over the band.
#include "jammer/strategy.h"

static unsigned choose(Jammer *jammer, int64_t slot) {
    const JammerSetup *setup = jammer->setup;
    return (slot + setup->rank * jammer->channels / setup->count) % jammer->channels;
}

const Strategy sweep_strategy = {{"sweep"}, .choose = choose};
