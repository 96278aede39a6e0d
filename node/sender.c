#include "node/sender.h"

#include "node/settings.h"

enum { NO_PAYLOAD = -1 };

// One slot's try at the water.
typedef struct {
    int64_t slot;
    int channel;
    bool sensed, read_busy, offered, acked;
    size_t payload_bytes;
} Attempt;

struct Sender {
    Actor *actor;
    const Policy *policy;
    void *policy_state;
    Datagrams *datagrams;
    Attempt attempt;
    int64_t next_slot, sending_until_ns;
    int64_t payload_id; // of the payload that awaits its Ack, or NO_PAYLOAD
};

static int64_t slots_of_rest(const Sender *sender) {
    return sender->policy->rest ? sender->policy->rest(sender->actor) : 0;
}

Sender *sender_create(Actor *actor, const Policy *policy, Datagrams *datagrams) {
    Sender *sender = NEW(Sender);
    *sender = (Sender){actor,
                       policy,
                       policy->create ? policy->create(actor) : NULL,
                       datagrams,
                       .attempt.channel = NO_CHANNEL,
                       .payload_id = NO_PAYLOAD};
    if (policy->warmup_slots)
        sender->next_slot =
            -earlier(policy->warmup_slots(actor->setup), actor->setup->timing->warmup);
    sender->next_slot += slots_of_rest(sender);
    return sender;
}

void sender_destroy(Sender *sender) {
    if (sender && sender->policy_state)
        sender->policy->destroy(sender->policy_state);
    free(sender);
}

void sender_note_reading(Sender *sender, bool busy) {
    sender->attempt.sensed = true;
    sender->attempt.read_busy = busy;
}

bool sender_take_ack(Sender *sender, const FrameHeader *ack) {
    const NodeSetup *node = sender->actor->setup->node;
    Attempt *attempt = &sender->attempt;
    bool awaited =
        attempt->offered && !attempt->read_busy && !attempt->acked && ack->source == node->peer;
    bool replayed = node_frame_key(node) && ack->slot != attempt->slot;
    attempt->acked |= awaited && !replayed;
    return awaited && !replayed;
}

static Outcome outcome_of(const Attempt *attempt, const NodeSetup *node) {
    if (attempt->read_busy)
        return OUTCOME_SILENT;
    if (!attempt->offered || node_broadcasts(node))
        return OUTCOME_IDLE;
    return attempt->acked ? OUTCOME_ACKED : OUTCOME_FAILED;
}

static void conclude_attempt(Sender *sender) {
    const NodeSetup *node = sender->actor->setup->node;
    const Attempt *attempt = &sender->attempt;
    if (attempt->acked && *node->udp_in)
        datagrams_part_acked(sender->datagrams, attempt->payload_bytes);
    if (attempt->acked || node_broadcasts(node))
        sender->payload_id = NO_PAYLOAD;
    if (attempt->sensed && attempt->channel != NO_CHANNEL && sender->policy->learn)
        sender->policy->learn(sender->policy_state, sender->actor, attempt->channel,
                              outcome_of(attempt, node));
    sender->attempt = (Attempt){.channel = NO_CHANNEL};
}

static bool may_send(const NodeSetup *node, int64_t slot) {
    return slot >= 0 && (!node->takes_turns || has_turn(slot, node->address, node->peer));
}

static bool next_payload(const Sender *sender, Payload *payload) {
    static const uint8_t zeros[PAYLOAD_LIMIT_BYTES];
    const NodeSetup *node = sender->actor->setup->node;
    *payload = (Payload){FRAME_DATA, zeros, node->payload_bytes};
    return !*node->udp_in || datagrams_next_part(sender->datagrams, node->payload_bytes, payload);
}

static void offer_frame(Sender *sender, const Payload *payload) {
    Actor *actor = sender->actor;
    const NodeSetup *node = actor->setup->node;
    Attempt *attempt = &sender->attempt;
    if (sender->payload_id == NO_PAYLOAD)
        sender->payload_id = attempt->slot;
    Transmit *frame =
        actor_transmit(actor, channel_span(actor->setup->band, attempt->channel), node->modulation,
                       data_start_ns(actor->setup->timing, attempt->slot),
                       frame_airtime_ns(payload->size, node->bit_rate));
    frame->if_idle = !sender->policy->blind;
    FrameHeader header = {payload->kind, node->address, node->peer, attempt->slot,
                          sender->payload_id};
    frame_seal(actor_attach_data(actor, frame, FRAME_OVERHEAD_BYTES + payload->size), &header,
               payload->bytes, payload->size, node_frame_key(node));
    sender->sending_until_ns = frame->start_ns + frame->duration_ns;
    attempt->offered = true;
    attempt->payload_bytes = payload->size;
}

static void begin_attempt(Sender *sender, int64_t slot) {
    Actor *actor = sender->actor;
    const NodeSetup *node = actor->setup->node;
    int channel = sender->policy->choose(sender->policy_state, actor, slot);
    sender->attempt = (Attempt){slot, channel};
    if (!sender->policy->blind)
        actor_sense_slot(actor, channel, slot);
    Payload payload;
    if (!may_send(node, slot) || !next_payload(sender, &payload))
        return;
    offer_frame(sender, &payload);
    if (!sender->policy->blind && !node_receives(node))
        actor_listen(actor, channel_span(actor->setup->band, channel), WAKE_ON__NOTHING);
}

void sender_keep_time(Sender *sender, const Wake *wake) {
    const Timing *timing = sender->actor->setup->timing;
    bool due = wake->now_ns >= slot_start_ns(timing, sender->next_slot);
    if (due)
        conclude_attempt(sender);
    for (size_t i = 0; i < wake->n_reports && sender->policy->hear_report; i++)
        sender->policy->hear_report(sender->policy_state, sender->actor, wake->reports[i]);
    if (due) {
        // One that has just joined, or is late, waits for a slot that it can still sense in.
        int64_t slot = slot_at(timing, wake->now_ns);
        if (wake->now_ns <= sense_start_ns(timing, slot))
            begin_attempt(sender, slot);
        // The slot makes no room for a frame that nobody hears.
        sender->next_slot =
            later(slot + 1, slot_from(timing, sender->sending_until_ns)) + slots_of_rest(sender);
    }
    sender->actor->plan.wake_ns = slot_start_ns(timing, sender->next_slot);
}
