#include "node/node.h"

#include "node/link/receiver.h"
#include "node/link/sender.h"
#include "node/settings.h"

typedef struct {
    Stack stack;
    Sender *sender; // NULL if it has nobody to send to
    Receiver receiver;
} Node;

static void *create(Actor *actor, Error *error) {
    const Setup *setup = actor->setup;
    const Policy *policy =
        (const Policy *)actor_take_kind(actor, policies, setup->node->policy, error);
    if (!policy)
        return NULL;
    const Traffic *traffic = node_has_ports(setup->node) ? &udp_traffic : &saturated_traffic;
    Node *node = NEW(Node);
    node->stack = (Stack){actor,          traffic,      traffic->create ? traffic->create() : NULL,
                          &direct_router, &slotted_mac, policy};
    if (node_sends(setup->node))
        node->sender = sender_create(&node->stack);

    WakeOn wake_on = setup->node->acknowledges ? WAKE_ON__FRAME_END : WAKE_ON__NOTHING;
    if (policy->kind.home_channel)
        actor_listen(actor, channel_span(setup->band, policy->kind.home_channel(actor->options)),
                     wake_on);
    else if (node_receives(setup->node))
        actor_listen(actor, band_span(setup->band), wake_on);
    return node;
}

static void destroy(void *state) {
    Node *node = state;
    sender_destroy(node->sender);
    if (node->stack.queue)
        node->stack.traffic->destroy(node->stack.queue);
    free(node->receiver.heard_from.items);
    free(node);
}

Datagrams *node_datagrams(Actor *actor) {
    return ((Node *)actor->state)->stack.queue;
}

// Returns whether the node believes the frame.
static bool hear(Node *node, const Heard *frame, int64_t now_ns) {
    const Stack *stack = &node->stack;
    const NodeSetup *setup = stack->actor->setup->node;
    const uint8_t *key = node_frame_key(setup);
    FrameHeader header;
    uint8_t payload[PAYLOAD_LIMIT_BYTES];
    if (!frame_peek(frame->data.data, frame->data.len, &header) ||
        header.source == setup->address ||
        (header.destination != setup->address && header.destination != ADDRESS_ALL))
        return false;
    bool is_wanted = header.kind > FRAME_DATA && stack->traffic->deliver;
    if (!frame_open(frame->data.data, frame->data.len, key, is_wanted ? payload : NULL))
        return false;
    if (header.kind == FRAME_ACK)
        return node->sender && sender_take_ack(node->sender, &header);
    if (key && !receiver_is_fresh(&node->receiver, stack->actor, frame, &header))
        return false;

    if (is_wanted)
        stack->traffic->deliver(stack->queue, &header, payload,
                                frame->data.len - FRAME_OVERHEAD_BYTES);
    if (header.destination != ADDRESS_ALL)
        receiver_acknowledge(&node->receiver, stack, frame, &header, now_ns);
    return true;
}

static bool wake(void *state, const Wake *wake, Error *error) {
    (void)error;
    Node *node = state;
    const Stack *stack = &node->stack;
    Plan *plan = &stack->actor->plan;
    for (size_t i = 0; i < wake->n_readings; i++)
        sender_note_reading(node->sender, wake->readings[i]->busy);
    if (wake->n_heard)
        plan->accepted = ARENA_ARRAY(&stack->actor->scratch, uint32_t, wake->n_heard);
    for (size_t i = 0; i < wake->n_heard; i++)
        if (hear(node, wake->heard[i], wake->now_ns))
            plan->accepted[plan->n_accepted++] = i;
    if (node->sender)
        sender_keep_time(node->sender, wake);
    if (stack->traffic->report)
        stack->traffic->report(stack->queue, stack->actor, wake->now_ns);
    return true;
}

const Behaviour node_behaviour = {ROLE__NODE, create, wake, destroy};
