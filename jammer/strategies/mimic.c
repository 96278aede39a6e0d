// Emits like a primary while the nodes sense, so that they stay silent. It cannot sense first.
#include "jammer/strategy.h"

static void attack(Jammer *jammer) {
    jammer_jam(jammer, WAVEFORM__QPSK, jammer->turn.burst, false);
}

const Strategy mimic_strategy = {{"mimic", PINNABLE},
                                 HEARS_ALL_CHANNELS,
                                 .choose = jammer_pinned_or_following,
                                 .attack = attack,
                                 .strikes = STRIKES_SENSING};
