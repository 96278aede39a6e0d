// `dodge` goes where a primary is least likely to be, and a jammer least likely to strike.
#include "node/policies/dodge/dodge.h"

enum { WARMUP_SLOTS_A_CHANNEL = 200 };

static int64_t warmup_slots(const Actor *actor) {
    return (int64_t)WARMUP_SLOTS_A_CHANNEL * actor->setup->band->channels;
}

static void *create(Actor *actor) {
    return dodge_create(actor->setup->band->channels);
}

static void destroy(void *dodge) {
    dodge_destroy(dodge);
}

static Decision decide(void *dodge, Actor *actor, int64_t slot) {
    const NodeSetup *node = actor->setup->node;
    Shortlist shortlist = dodge_shortlist(dodge, slot, node->n_gains ? node->gains : NULL);
    return try_channel(shortlist.channels[random_below(&actor->random, shortlist.count)]);
}

static void learn(void *dodge, Actor *actor, Feedback feedback) {
    (void)actor;
    dodge_learn(dodge, feedback.channel, feedback.outcome);
}

static void hear_report(void *dodge, Actor *actor, const Verdicts *verdicts) {
    (void)actor;
    dodge_hear(dodge, verdicts);
}

const Policy dodge_policy = {{"dodge"}, create, destroy, decide, learn, hear_report, warmup_slots};
