#include "node/net/relay.h"

#include "node/settings.h"

enum { SEEN_WORDS = 4, SEEN_BITS = 64 * SEEN_WORDS };

// Which of an origin's latest packets have been here.
typedef struct Seen {
    unsigned origin;
    uint32_t newest;
    uint64_t bits[SEEN_WORDS];
} Seen;

// A neighbour whose Ack was lost sends the same payload again.
typedef struct Repeat {
    unsigned address;
    uint32_t payload_id;
} Repeat;

void relay_release(Relay *relay) {
    free(relay->origins.items);
    free(relay->neighbours.items);
}

static bool is_repeat(Relay *relay, const FrameHeader *header) {
    EACH (last, relay->neighbours) {
        if (last->address == header->source) {
            bool is_same = last->payload_id == header->payload_id;
            last->payload_id = header->payload_id;
            return is_same;
        }
    }
    *APPEND(relay->neighbours) = (Repeat){header->source, header->payload_id};
    return false;
}

static bool swap_bit(Seen *seen, uint32_t number, bool value) {
    uint64_t *word = &seen->bits[number % SEEN_BITS / 64], mask = UINT64_C(1) << number % 64;
    bool before = *word & mask;
    *word = value ? *word | mask : *word & ~mask;
    return before;
}

// It remembers the packet. One that is too old to tell counts as seen.
static bool was_seen(Relay *relay, const RouteHeader *route) {
    Seen *seen = NULL;
    EACH (other, relay->origins)
        seen = other->origin == route->origin ? other : seen;
    if (!seen)
        *(seen = APPEND(relay->origins)) = (Seen){route->origin, route->number};
    int64_t ahead = (int64_t)route->number - seen->newest;
    for (int64_t i = 1; i <= earlier(ahead, SEEN_BITS); i++)
        swap_bit(seen, seen->newest + i, false);
    seen->newest = later(seen->newest, route->number);
    return ahead <= -SEEN_BITS || swap_bit(seen, route->number, true);
}

static void give_way(Queue *queue, const RouteHeader *route) {
    EACH (held, queue->packets) {
        if ((*held)->origin == route->origin && (*held)->hops && (*held)->number == route->number &&
            !(*held)->is_in_hand) {
            queue_remove(queue, *held);
            return;
        }
    }
}

void relay_take(Relay *relay, Queue *queue, const FrameHeader *header, const uint8_t *body,
                size_t size, int64_t now_ns) {
    const Stack *stack = queue->stack;
    const Router *router = stack->router;
    const NodeSetup *node = stack->actor->setup->node;
    RouteHeader route;
    bool is_broadcast = header->destination == ADDRESS_ALL;
    if (size > node_network(node)->body_bytes || !route_header_read(body, size, &route) ||
        (is_broadcast ? route.origin == node->address : is_repeat(relay, header)))
        return;
    bool has_arrived = route.destination == node->address;
    LastHop from = {header->source, route.depth_m};
    // A packet that is sent by name may rightly come by again, when a route has changed.
    if ((is_broadcast || has_arrived) && was_seen(relay, &route)) {
        if (router->yields_to && router->yields_to(stack->actor, from))
            give_way(queue, &route);
        return;
    }
    Parcel packet = {{route.kind, route.kind == FRAME_DATA ? NULL : body + ROUTE_HEADER_BYTES,
                      size - ROUTE_HEADER_BYTES, route.destination},
                     route.origin,
                     route.hops + 1,
                     route.number};
    int64_t hold_ns = router->admit ? router->admit(stack->routes, stack->actor, &packet, from) : 0;
    if (has_arrived && packet.payload.bytes && stack->datagrams)
        datagrams_receive(stack->datagrams,
                          &(FrameHeader){route.kind, route.origin, .payload_id = route.number},
                          true, packet.payload.bytes, packet.payload.size);
    if (has_arrived || hold_ns == NEVER_NS)
        return;
    packet.ready_ns = now_ns + hold_ns;
    if (packet.hops < ROUTE_HOP_LIMIT)
        queue_add(queue, &packet, now_ns);
    else
        queue_note(queue, PACKET_EVENT__OUT_OF_HOPS, now_ns);
}
