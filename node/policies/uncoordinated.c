// Each end picks its channel at random, so they need no secret.
#include "node/policy.h"

static unsigned any_channel(Actor *actor) {
    return random_below(&actor->random, actor->setup->band->channels);
}

static Decision decide(void *state, Actor *actor, int64_t slot) {
    (void)state, (void)slot;
    return try_channel(any_channel(actor));
}

const Policy uncoordinated_policy = {
    {"uncoordinated", .rendezvous = RENDEZVOUS_SHARED}, .decide = decide, .listen = any_channel};
