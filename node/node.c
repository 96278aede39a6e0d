#include "node/node.h"

#include "node/guest.h"
#include "node/link/receiver.h"
#include "node/link/sender.h"
#include "node/net/relay.h"
#include "node/settings.h"

typedef struct {
    Stack stack;
    Queue queue;
    Relay relay;
    Dial dial;
    Sender *sender; // NULL if it has nobody to send to
    Receiver receiver;
    bool has_started;
} Node;

static const void *layer_named(Kinds kinds, const char *name, Error *error) {
    const Kind *kind = kind_find(kinds, name);
    if (!kind)
        error_set(error, STATUS_BAD_INPUT, "this program has no `%s`", name);
    return kind;
}

static bool choose_layers(Stack *stack, const Policy **followed, Error *error) {
    const NodeSetup *node = stack->actor->setup->node;
    const NetworkSetup *network = node_network(node);
    stack->source = node_takes_datagrams(node)              ? &datagram_source
                    : *network->traffic && node_sends(node) ? &saturated_source
                                                            : NULL;
    bool is_timed = stack->source == &saturated_source && network->interval_ns;
    stack->policy = stack->actor->guest ? &guest_policy
                                        : (const Policy *)actor_take_kind(stack->actor, policies,
                                                                          node->policy, error);
    return stack->policy && (stack->mac = layer_named(macs, network->mac, error)) &&
           (stack->router = layer_named(routers, network->routing, error)) &&
           (!is_timed || (stack->source = layer_named(timed_sources, network->traffic, error))) &&
           (!*network->follows || (*followed = layer_named(policies, network->follows, error)));
}

static void *create(Actor *actor, Error *error) {
    Stack stack = {actor};
    const Policy *followed = NULL;
    if (!choose_layers(&stack, &followed, error))
        return NULL;
    if (node_has_ports(actor->setup->node))
        stack.datagrams =
            duplicate(&(Datagrams){.counts = DATAGRAM_COUNTS__INIT}, sizeof(Datagrams));
    Node *node = NEW(Node);
    node->stack = stack;
    node->dial = dial_start(&node->stack, followed);
    return node;
}

static void start(Node *node, int64_t now_ns) {
    Stack *stack = &node->stack;
    node->has_started = true;
    stack->routes = stack->router->create ? stack->router->create(stack->actor, now_ns) : NULL;
    node->queue = queue_start(stack, now_ns);
    if (node_sends(stack->actor->setup->node))
        node->sender = sender_create(&node->queue, &node->dial);
}

static void destroy(void *state) {
    Node *node = state;
    sender_destroy(node->sender);
    queue_release(&node->queue);
    relay_release(&node->relay);
    if (node->stack.routes)
        node->stack.router->destroy(node->stack.routes);
    if (node->stack.datagrams)
        datagrams_release(node->stack.datagrams);
    free(node->stack.datagrams);
    free(node->receiver.heard.items);
    free(node);
}

Datagrams *node_datagrams(Actor *actor) {
    return ((Node *)actor->state)->stack.datagrams;
}

static bool takes_itineraries(const Node *node) {
    return node->dial.followed && node->dial.followed->kind.rendezvous == RENDEZVOUS_ANNOUNCED;
}

static void take_body(Node *node, const FrameHeader *header, const uint8_t *body, size_t size,
                      int64_t now_ns) {
    const Stack *stack = &node->stack;
    if (takes_itineraries(node) && size >= ITINERARY_SLOTS) {
        size -= ITINERARY_SLOTS;
        node->dial.itinerary = itinerary_after(header->slot, body + size);
    }
    if (header->kind == FRAME_ROUTED && stack_relays(stack))
        relay_take(&node->relay, &node->queue, header, body, size, now_ns);
    else if (header->kind == FRAME_BEACON && stack->router->hear_beacon)
        stack->router->hear_beacon(stack->routes, header->source, body, size, now_ns);
    else if (frame_has_datagram(header->kind) && stack->datagrams)
        datagrams_receive(stack->datagrams, header, false, body, size);
}

// Returns whether the node believes the frame.
static bool hear(Node *node, const Heard *frame, int64_t now_ns) {
    const NodeSetup *setup = node->stack.actor->setup->node;
    FrameKey key = node_frame_key(setup);
    FrameHeader header;
    uint8_t body[BODY_LIMIT_BYTES];
    if (!frame_peek(frame->data.data, frame->data.len, &header) ||
        header.source == setup->address ||
        (header.destination != setup->address && header.destination != ADDRESS_ALL))
        return false;
    bool is_wanted = header.kind > FRAME_DATA || takes_itineraries(node);
    if (!frame_open(frame->data.data, frame->data.len, key, is_wanted ? body : NULL))
        return false;
    if (header.kind == FRAME_ACK)
        return node->sender && sender_take_ack(node->sender, &header);
    if (node_authenticates(setup) &&
        !receiver_is_fresh(&node->receiver, &node->stack, frame, &header))
        return false;

    if (is_wanted)
        take_body(node, &header, body, frame->data.len - FRAME_OVERHEAD_BYTES, now_ns);
    if (header.destination != ADDRESS_ALL)
        receiver_acknowledge(&node->stack, frame, &header, now_ns);
    return true;
}

// Packets are made, and datagrams counted, as the slots go by.
static int64_t housekeeping_ns(const Node *node, int64_t now_ns) {
    const Setup *setup = node->stack.actor->setup;
    int64_t made_ns = node->queue.next_made_ns;
    if (made_ns != NEVER_NS && !stack_is_unslotted(&node->stack))
        made_ns = slotted_next_ns(setup, made_ns);
    int64_t next_slot_ns =
        slot_start_ns(setup->timing, later(0, slot_at(setup->timing, now_ns) + 1));
    return node->stack.datagrams ? earlier(made_ns, next_slot_ns) : made_ns;
}

static bool wake(void *state, const Wake *wake, Error *error) {
    (void)error;
    Node *node = state;
    const Stack *stack = &node->stack;
    Plan *plan = &stack->actor->plan;
    if (!node->has_started)
        start(node, wake->now_ns);
    queue_catch_up(&node->queue, wake->now_ns);
    for (size_t i = 0; i < wake->n_readings; i++)
        sender_note_reading(node->sender, wake->readings[i]->busy);
    if (wake->n_heard)
        plan->accepted = ARENA_ARRAY(&stack->actor->scratch, uint32_t, wake->n_heard);
    for (size_t i = 0; i < wake->n_heard; i++)
        if (hear(node, wake->heard[i], wake->now_ns))
            plan->accepted[plan->n_accepted++] = i;

    int64_t next_ns =
        earlier(dial_keep_time(&node->dial, wake->now_ns), housekeeping_ns(node, wake->now_ns));
    if (node->sender)
        next_ns = earlier(next_ns, sender_keep_time(node->sender, wake));
    plan->wake_ns = next_ns == NEVER_NS ? 0 : next_ns;
    plan->datagrams = stack->datagrams ? &stack->datagrams->counts : NULL;
    return true;
}

const Behaviour node_behaviour = {ROLE__NODE, create, wake, destroy};
