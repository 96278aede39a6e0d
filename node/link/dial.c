#include "node/link/dial.h"

#include "node/settings.h"

static void tune(const Stack *stack, Span span) {
    bool acts_on_frames =
        stack->actor->setup->node->acknowledges || stack_relays(stack) || stack_is_unslotted(stack);
    actor_listen(stack->actor, span, acts_on_frames ? WAKE_ON__FRAME_END : WAKE_ON__NOTHING);
    // Any frame that wakes a sender lets it take up a new packet early.
    stack->actor->plan.listen->own_only =
        !acts_on_frames || !node_sends(stack->actor->setup->node) ||
        (!stack_relays(stack) && !stack_is_unslotted(stack) && stack->source == &saturated_source);
}

// Otherwise it only ever waits for its own Acks.
static bool receives(const Stack *stack) {
    const NodeSetup *node = stack->actor->setup->node;
    return node->acknowledges || !node_sends(node) || node_broadcasts(node) || stack_relays(stack);
}

static bool listens_only_for_acks(const Dial *dial) {
    return !dial->stack->policy->kind.home_channel && !receives(dial->stack);
}

Dial dial_start(const Stack *stack, const Policy *followed) {
    const Kind *policy = &stack->policy->kind;
    const Band *band = stack->actor->setup->band;
    if (policy->home_channel)
        tune(stack, channel_span(band, policy->home_channel(stack->actor->options)));
    else if (receives(stack) && !followed)
        tune(stack, band_span(band));
    return (Dial){stack, followed, .slot = -1,
                  .acknowledges = stack->actor->setup->node->acknowledges};
}

int64_t dial_keep_time(Dial *dial, int64_t now_ns) {
    Actor *actor = dial->stack->actor;
    const Setup *setup = actor->setup;
    if (!dial->followed) {
        if (dial->acknowledges != setup->node->acknowledges) // a live step has brought it a sender
            *dial = dial_start(dial->stack, NULL);
        return NEVER_NS;
    }
    int64_t slot = slot_at(setup->timing, now_ns);
    if (slot > dial->slot) {
        dial->slot = slot;
        tune(dial->stack,
             channel_span(setup->band, dial->followed->listen
                                           ? dial->followed->listen(actor)
                                           : meeting_channel(setup, setup->node->address,
                                                             &dial->itinerary, slot)));
    }
    return slot_start_ns(setup->timing, dial->slot + 1);
}

void dial_await_ack(const Dial *dial, unsigned channel) {
    if (dial->followed || listens_only_for_acks(dial))
        tune(dial->stack, channel_span(dial->stack->actor->setup->band, channel));
}

void dial_rest(const Dial *dial) {
    if (listens_only_for_acks(dial))
        actor_listen(dial->stack->actor, (Span){0}, WAKE_ON__NOTHING);
}
