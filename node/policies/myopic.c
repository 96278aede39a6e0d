// The channel most likely to be idle, by the true parameters. `myopic` learns from its readings
// alone. `myopic-ack` also takes an Ack as proof of idle, and a failure as proof of busy.
#include "node/policy.h"

#include "lib/learning/beliefs.h"

static void *create(Actor *actor) {
    return beliefs_create(actor->setup->node->priors, actor->setup->band->channels);
}

static Decision decide(void *beliefs, Actor *actor, int64_t slot) {
    return try_channel(beliefs_best(beliefs, actor->setup->node->priors, slot));
}

static void learn_from_reading(void *beliefs, Actor *actor, Feedback feedback) {
    beliefs_observe(beliefs, actor->setup->node->priors, feedback.channel,
                    feedback.outcome == OUTCOME_SILENT);
}

static void learn_from_ack(void *state, Actor *actor, Feedback feedback) {
    Beliefs *beliefs = state;
    if (feedback.outcome == OUTCOME_ACKED || feedback.outcome == OUTCOME_FAILED)
        beliefs->idle[feedback.channel] = feedback.outcome == OUTCOME_ACKED;
    else
        learn_from_reading(beliefs, actor, feedback);
}

const Policy myopic_policy = {
    {"myopic", .priors = PRIORS_OWN}, create, free, decide, learn_from_reading};
const Policy myopic_ack_policy = {
    {"myopic-ack", .priors = PRIORS_OWN}, create, free, decide, learn_from_ack};
