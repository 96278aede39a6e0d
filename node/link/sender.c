#include "node/link/sender.h"

#include "node/link/framing.h"
#include "node/settings.h"

// One try at the water.
typedef struct {
    bool is_open, teaches; // the policy decided on it, and so learns from it
    bool is_sensing;       // with no slots, the frame is planned only once the reading has come
    bool sensed, read_busy, offered, acked;
    int64_t end_ns, stamp;
    Departure departure;
    Parcel *packet; // NULL for a beacon
    double sinr_db;
} Attempt;

struct Sender {
    Stack *stack;
    Queue *queue;
    const Dial *dial;
    void *policy_state;
    Attempt attempt;
    int64_t rest_until_ns;
    unsigned failures; // in a row
    int64_t decided_slot;
    Decision decision; // it holds for the rest of that slot
};

Sender *sender_create(Queue *queue, const Dial *dial) {
    const Policy *policy = queue->stack->policy;
    Actor *actor = queue->stack->actor;
    const Timing *timing = actor->setup->timing;
    int64_t warmup =
        policy->warmup_slots ? earlier(policy->warmup_slots(actor), timing->warmup) : 0;
    Sender *sender = NEW(Sender);
    *sender = (Sender){queue->stack,
                       queue,
                       dial,
                       policy->create ? policy->create(actor) : NULL,
                       .rest_until_ns = slot_start_ns(timing, -warmup),
                       .decided_slot = INT64_MIN};
    return sender;
}

void sender_destroy(Sender *sender) {
    if (sender && sender->policy_state)
        sender->stack->policy->destroy(sender->policy_state);
    free(sender);
}

// ---- The end of a try ----

void sender_note_reading(Sender *sender, bool busy) {
    sender->attempt.sensed = true;
    sender->attempt.read_busy = busy;
}

bool sender_take_ack(Sender *sender, const FrameHeader *ack) {
    Attempt *attempt = &sender->attempt;
    bool awaited = attempt->offered && !attempt->read_busy && !attempt->acked &&
                   ack->source == attempt->departure.next_hop;
    if (!awaited ||
        (node_authenticates(sender->stack->actor->setup->node) && ack->slot != attempt->stamp))
        return false;
    attempt->acked = true;
    attempt->sinr_db = ack_sinr_db(ack);
    return true;
}

static Outcome outcome_of(const Attempt *attempt) {
    if (attempt->read_busy)
        return OUTCOME_SILENT;
    if (!attempt->offered || attempt->departure.next_hop == ADDRESS_ALL)
        return OUTCOME_IDLE;
    return attempt->acked ? OUTCOME_ACKED : OUTCOME_FAILED;
}

static void settle_packet(Sender *sender, Parcel *packet, Outcome outcome, int64_t now_ns) {
    const Stack *stack = sender->stack;
    uint32_t most_tries = node_network(stack->actor->setup->node)->tries;
    packet->is_in_hand = false;
    if (outcome == OUTCOME_SILENT || (outcome == OUTCOME_FAILED && ++packet->tries != most_tries))
        return;
    if (outcome == OUTCOME_FAILED) {
        queue_note(sender->queue, PACKET_EVENT__OUT_OF_RETRIES, now_ns - 1);
        if (!packet->hops && stack->source->given_up)
            stack->source->given_up(stack->datagrams);
    }
    queue_remove(sender->queue, packet);
}

static void conclude_attempt(Sender *sender, int64_t now_ns) {
    const Stack *stack = sender->stack;
    const Attempt *attempt = &sender->attempt;
    Outcome outcome = outcome_of(attempt);
    if (attempt->packet)
        settle_packet(sender, attempt->packet, outcome, now_ns);
    if (outcome == OUTCOME_ACKED || outcome == OUTCOME_FAILED) {
        sender->failures = attempt->acked ? 0 : sender->failures + 1;
        if (stack->router->learn)
            stack->router->learn(stack->routes, attempt->departure.next_hop, attempt->acked,
                                 now_ns);
    }
    if (attempt->teaches && (attempt->sensed || stack_is_unslotted(stack)) && stack->policy->learn)
        stack->policy->learn(sender->policy_state, stack->actor,
                             (Feedback){attempt->departure.decision.channel, outcome,
                                        attempt->acked ? attempt->sinr_db : NAN});
    if (stack->mac->backoff_ns && slot_at(stack->actor->setup->timing, now_ns) > -1)
        sender->rest_until_ns = later(
            sender->rest_until_ns, now_ns + stack->mac->backoff_ns(stack->actor, sender->failures));
    if (attempt->offered && stack->source && stack->source->gap_ns)
        dial_rest(sender->dial);
    sender->attempt = (Attempt){0};
}

// ---- Its beginning ----

static int64_t beacon_ns(const Stack *stack, int64_t now_ns) {
    return stack->router->beacon_ns ? stack->router->beacon_ns(stack->routes, stack->actor, now_ns)
                                    : NEVER_NS;
}

// NULL if there is nothing to send.
static Transmit *offer_frame(Sender *sender, int64_t start_ns, int64_t now_ns) {
    Stack *stack = sender->stack;
    Attempt *attempt = &sender->attempt;
    Departure *departure = &attempt->departure;
    departure->start_ns = start_ns;
    departure->next_hop = ADDRESS_ALL;
    bool is_beacon = beacon_ns(stack, now_ns) <= now_ns;
    if (!is_beacon && !(attempt->packet = queue_next(sender->queue, now_ns, &departure->next_hop)))
        return NULL;
    attempt->offered = true;
    attempt->stamp = stack_stamp(stack, start_ns);
    dial_await_ack(sender->dial, departure->decision.channel);
    if (is_beacon)
        return frame_beacon(stack, departure);
    attempt->packet->is_in_hand = true;
    return frame_packet(sender->queue, attempt->packet, departure);
}

static void send_unslotted(Sender *sender, int64_t now_ns) {
    const Stack *stack = sender->stack;
    const NodeSetup *node = stack->actor->setup->node;
    Attempt *attempt = &sender->attempt;
    attempt->is_sensing = false;
    attempt->end_ns = now_ns;
    attempt->read_busy |= stack->acking_until_ns > now_ns + TURNAROUND_NS;
    if (attempt->read_busy || !offer_frame(sender, now_ns + TURNAROUND_NS, now_ns))
        return;
    attempt->end_ns = stack->sending_until_ns;
    if (attempt->departure.next_hop != ADDRESS_ALL)
        attempt->end_ns += 2 * node_network(node)->reach_ns + TURNAROUND_NS +
                           frame_airtime_ns(0, node->bit_rate) + MILLISECOND_NS;
}

static void begin_attempt(Sender *sender, const Opportunity *chance, bool teaches, int64_t now_ns) {
    Stack *stack = sender->stack;
    const Timing *timing = stack->actor->setup->timing;
    Attempt *attempt = &sender->attempt;
    *attempt = (Attempt){true, teaches, .end_ns = slot_start_ns(timing, chance->slot + 1),
                         .departure.decision = sender->decision};
    bool is_unslotted = stack_is_unslotted(stack) && chance->slot >= 0;
    int64_t sensing_ns = chance->sensing.end_ns - chance->sensing.start_ns;
    bool senses = is_unslotted ? sensing_ns > 0 : sender->decision.action == ACTION_SENSE_AND_SEND;
    if (senses)
        actor_sense(stack->actor, channel_span(stack->actor->setup->band, sender->decision.channel),
                    chance->sensing.start_ns, sensing_ns);
    if (is_unslotted) {
        attempt->is_sensing = true;
        attempt->end_ns = chance->sensing.end_ns;
        return;
    }
    Transmit *frame = chance->may_send ? offer_frame(sender, chance->sensing.end_ns, now_ns) : NULL;
    if (frame)
        frame->if_idle = senses;
    // The slot makes no room for a frame that nobody hears.
    if (stack->sending_until_ns > attempt->end_ns)
        attempt->end_ns = slotted_next_ns(stack->actor->setup, stack->sending_until_ns);
}

static void take_chance(Sender *sender, int64_t now_ns) {
    const Stack *stack = sender->stack;
    const Setup *setup = stack->actor->setup;
    Opportunity chance;
    bool in_time = stack->mac->opportunity(setup, now_ns, &chance),
         is_new = chance.slot != sender->decided_slot;
    if (is_new)
        sender->decision =
            in_time ? stack->policy->decide(sender->policy_state, stack->actor, chance.slot)
                    : (Decision){ACTION_SLEEP};
    if (sender->decision.action == ACTION_UNDECIDED)
        return;
    sender->decided_slot = chance.slot;
    if (sender->decision.action != ACTION_SLEEP)
        begin_attempt(sender, &chance, is_new, now_ns);
    if (sender->decision.action == ACTION_SLEEP || sender->decision.rest_slots)
        sender->rest_until_ns =
            later(sender->attempt.end_ns, slot_start_ns(setup->timing, chance.slot + 1)) +
            sender->decision.rest_slots * setup->timing->slot_ns;
}

// When it will next have something to do. In the warm-up that is sensing, whatever the queue holds.
static int64_t work_ns(Sender *sender, int64_t now_ns) {
    const Stack *stack = sender->stack;
    bool is_warming_up = slot_at(stack->actor->setup->timing, now_ns) < 0;
    int64_t work_ns = is_warming_up
                          ? now_ns
                          : earlier(queue_next_ns(sender->queue, now_ns), beacon_ns(stack, now_ns));
    return later(later(work_ns, sender->rest_until_ns),
                 stack_is_unslotted(stack) ? stack->acking_until_ns : 0);
}

static void finish_sensing(Sender *sender, int64_t now_ns) {
    if (sender->attempt.is_sensing && now_ns >= sender->attempt.end_ns)
        send_unslotted(sender, now_ns);
}

static bool is_over(const Sender *sender, int64_t now_ns) {
    const Attempt *attempt = &sender->attempt;
    return attempt->is_open &&
           (now_ns >= attempt->end_ns || (attempt->acked && stack_is_unslotted(sender->stack) &&
                                          now_ns >= sender->stack->sending_until_ns));
}

int64_t sender_keep_time(Sender *sender, const Wake *wake) {
    const Stack *stack = sender->stack;
    const Setup *setup = stack->actor->setup;
    const Attempt *attempt = &sender->attempt;
    int64_t now_ns = wake->now_ns;
    finish_sensing(sender, now_ns);
    if (is_over(sender, now_ns))
        conclude_attempt(sender, now_ns);
    for (size_t i = 0; i < wake->n_reports && stack->policy->hear_report; i++)
        stack->policy->hear_report(sender->policy_state, stack->actor, wake->reports[i]);
    bool is_new_slot = slot_at(setup->timing, now_ns) != sender->decided_slot;
    if (!attempt->is_open && (is_new_slot || stack_is_unslotted(stack)) &&
        work_ns(sender, now_ns) <= now_ns) {
        take_chance(sender, now_ns);
        finish_sensing(sender, now_ns);
    }
    // Waking is dear, so a try that a rest follows is concluded after that.
    if (attempt->is_open)
        return later(later(attempt->end_ns, now_ns + 1),
                     attempt->is_sensing ? 0 : sender->rest_until_ns);
    int64_t next_ns = work_ns(sender, now_ns);
    return next_ns == NEVER_NS ? NEVER_NS : stack->mac->next_ns(setup, later(next_ns, now_ns + 1));
}
