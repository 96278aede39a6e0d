// Emits like a primary while the nodes sense, so that they stay silent. It starts with the slot, so
// that its sound is at every node when the window opens, and so it cannot sense first.
#include "jammer/strategy.h"

static void attack(Jammer *jammer) {
    const Timing *timing = jammer->actor->setup->timing;
    jammer_emit(jammer, jammer_span(jammer), WAVEFORM__QPSK,
                slot_start_ns(timing, jammer->observed.slot), timing->guard_ns + timing->sense_ns,
                false);
}

const Strategy mimic_strategy = {"mimic", HEARS_ALL_CHANNELS, .choose = jammer_pinned_or_following,
                                 .attack = attack, .early = true};
