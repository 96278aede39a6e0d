// Any channel, with equal chances.
#include "node/policy.h"

static Decision decide(void *state, Actor *actor, int64_t slot) {
    (void)state;
    (void)slot;
    return try_channel(random_below(&actor->random, actor->setup->band->channels));
}

const Policy random_policy = {{"random"}, .decide = decide};
