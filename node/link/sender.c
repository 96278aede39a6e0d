#include "node/link/sender.h"

#include "node/settings.h"

enum { NO_PAYLOAD = -1 };

// One try at the water.
typedef struct {
    int64_t slot;
    unsigned channel, next_hop;
    bool sensed, read_busy, offered, acked;
    size_t payload_bytes;
} Attempt;

struct Sender {
    const Stack *stack;
    void *policy_state;
    Attempt attempt;
    int64_t next_slot, sending_until_ns;
    int64_t payload_id; // of the payload that awaits its Ack, or NO_PAYLOAD
};

Sender *sender_create(const Stack *stack) {
    const Policy *policy = stack->policy;
    Actor *actor = stack->actor;
    Sender *sender = NEW(Sender);
    *sender =
        (Sender){stack, policy->create ? policy->create(actor) : NULL, .payload_id = NO_PAYLOAD};
    if (policy->warmup_slots)
        sender->next_slot = -earlier(policy->warmup_slots(actor), actor->setup->timing->warmup);
    return sender;
}

void sender_destroy(Sender *sender) {
    if (sender && sender->policy_state)
        sender->stack->policy->destroy(sender->policy_state);
    free(sender);
}

void sender_note_reading(Sender *sender, bool busy) {
    sender->attempt.sensed = true;
    sender->attempt.read_busy = busy;
}

bool sender_take_ack(Sender *sender, const FrameHeader *ack) {
    Attempt *attempt = &sender->attempt;
    bool awaited = attempt->offered && !attempt->read_busy && !attempt->acked &&
                   ack->source == attempt->next_hop;
    bool replayed = node_frame_key(sender->stack->actor->setup->node) && ack->slot != attempt->slot;
    attempt->acked |= awaited && !replayed;
    return awaited && !replayed;
}

static Outcome outcome_of(const Attempt *attempt) {
    if (attempt->read_busy)
        return OUTCOME_SILENT;
    if (!attempt->offered || attempt->next_hop == ADDRESS_ALL)
        return OUTCOME_IDLE;
    return attempt->acked ? OUTCOME_ACKED : OUTCOME_FAILED;
}

static void conclude_attempt(Sender *sender) {
    const Stack *stack = sender->stack;
    const Attempt *attempt = &sender->attempt;
    if (attempt->acked && stack->traffic->pop)
        stack->traffic->pop(stack->queue, stack->actor->setup->node, attempt->payload_bytes);
    if (attempt->acked || attempt->next_hop == ADDRESS_ALL)
        sender->payload_id = NO_PAYLOAD;
    if (attempt->sensed && stack->policy->learn)
        stack->policy->learn(sender->policy_state, stack->actor,
                             (Feedback){attempt->channel, outcome_of(attempt)});
    sender->attempt = (Attempt){0};
}

static Transmit *offer_frame(Sender *sender, const Payload *payload, Span span, int64_t start_ns) {
    Actor *actor = sender->stack->actor;
    const NodeSetup *node = actor->setup->node;
    Attempt *attempt = &sender->attempt;
    attempt->offered = true;
    attempt->next_hop = sender->stack->router->next_hop(node, payload->destination);
    attempt->payload_bytes = payload->size;
    if (sender->payload_id == NO_PAYLOAD)
        sender->payload_id = attempt->slot;
    Transmit *frame = actor_transmit(actor, span, node->modulation, start_ns,
                                     frame_airtime_ns(payload->size, node->bit_rate));
    FrameHeader header = {payload->kind, node->address, attempt->next_hop, attempt->slot,
                          sender->payload_id};
    frame_seal(actor_attach_data(actor, frame, FRAME_OVERHEAD_BYTES + payload->size), &header,
               payload->bytes, payload->size, node_frame_key(node));
    sender->sending_until_ns = start_ns + frame->duration_ns;
    return frame;
}

static void begin_attempt(Sender *sender, const Opportunity *chance, Decision decision) {
    const Stack *stack = sender->stack;
    Actor *actor = stack->actor;
    Span span = channel_span(actor->setup->band, decision.channel);
    bool senses = decision.action == ACTION_SENSE_AND_SEND;
    sender->attempt = (Attempt){chance->slot, decision.channel};
    if (senses)
        actor_sense(actor, span, chance->sensing.start_ns,
                    chance->sensing.end_ns - chance->sensing.start_ns);
    Payload payload;
    if (!chance->may_send || !stack->traffic->peek(stack->queue, actor->setup->node, &payload))
        return;
    offer_frame(sender, &payload, span, chance->sensing.end_ns)->if_idle = senses;
    if (!stack->policy->kind.home_channel && !node_receives(actor->setup->node))
        actor_listen(actor, span, WAKE_ON__NOTHING);
}

static void take_chance(Sender *sender, int64_t now_ns) {
    const Stack *stack = sender->stack;
    const Setup *setup = stack->actor->setup;
    Opportunity chance;
    Decision decision = {ACTION_SLEEP};
    if (stack->mac->opportunity(setup, now_ns, &chance))
        decision = stack->policy->decide(sender->policy_state, stack->actor, chance.slot);
    if (decision.action != ACTION_SLEEP)
        begin_attempt(sender, &chance, decision);
    sender->next_slot = chance.slot + 1;
    // The slot makes no room for a frame that nobody hears.
    if (sender->sending_until_ns > slot_start_ns(setup->timing, sender->next_slot))
        sender->next_slot = slot_from(setup->timing, sender->sending_until_ns);
    sender->next_slot += decision.rest_slots;
}

void sender_keep_time(Sender *sender, const Wake *wake) {
    const Stack *stack = sender->stack;
    const Timing *timing = stack->actor->setup->timing;
    bool due = wake->now_ns >= slot_start_ns(timing, sender->next_slot);
    if (due)
        conclude_attempt(sender);
    for (size_t i = 0; i < wake->n_reports && stack->policy->hear_report; i++)
        stack->policy->hear_report(sender->policy_state, stack->actor, wake->reports[i]);
    if (due)
        take_chance(sender, wake->now_ns);
    stack->actor->plan.wake_ns = slot_start_ns(timing, sender->next_slot);
}
