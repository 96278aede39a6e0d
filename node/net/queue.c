#include "node/net/queue.h"

#include "node/settings.h"

static const NetworkSetup *network_of(const Queue *queue) {
    return node_network(queue->stack->actor->setup->node);
}

static bool is_timed(const Source *source) {
    return source && source->gap_ns;
}

// A node offers one packet a stamp at most, so after a restart it repeats no number.
Queue queue_start(Stack *stack, int64_t now_ns) {
    int64_t start_ns = later(now_ns, slot_start_ns(stack->actor->setup->timing, 0));
    Queue queue = {stack, .next_made_ns = NEVER_NS, .next_number = stack_stamp(stack, start_ns)};
    if (is_timed(stack->source))
        queue.next_made_ns =
            start_ns + stack->source->gap_ns(stack->actor, network_of(&queue)->interval_ns, true);
    return queue;
}

void queue_release(Queue *queue) {
    EACH (packet, queue->packets)
        free(*packet);
    free(queue->packets.items);
    free(queue->notes.items);
}

bool queue_tags_packets(const Queue *queue) {
    return stack_relays(queue->stack) || is_timed(queue->stack->source) ||
           network_of(queue)->announces;
}

void queue_note(Queue *queue, PacketEvent event, int64_t time_ns) {
    Actor *actor = queue->stack->actor;
    int64_t slot = slot_at(actor->setup->timing, time_ns);
    for (size_t i = queue->notes.count; i-- > 0 && queue->notes.items[i]->slot == slot;) {
        if (queue->notes.items[i]->event == event) {
            queue->notes.items[i]->count++;
            return;
        }
    }
    PacketNote *note = *APPEND(queue->notes) = ARENA_ARRAY(&actor->scratch, PacketNote, 1);
    *note = (PacketNote){PROTOBUF_C_MESSAGE_INIT(&packet_note__descriptor), event, slot, 1};
    actor->plan.packets = queue->notes.items;
    actor->plan.n_packets = queue->notes.count;
}

void queue_add(Queue *queue, const Parcel *packet, int64_t now_ns) {
    if (queue->packets.count >= network_of(queue)->queue) {
        queue_note(queue, PACKET_EVENT__QUEUE_FULL, now_ns);
        return;
    }
    size_t size = packet->payload.bytes ? packet->payload.size : 0;
    Parcel *copy = *APPEND(queue->packets) = reallocate(NULL, 1, sizeof *copy + size);
    *copy = *packet;
    if (packet->payload.bytes)
        copy->payload.bytes = memcpy(copy + 1, packet->payload.bytes, size);
}

void queue_remove(Queue *queue, Parcel *packet) {
    KEEP_IF(other, queue->packets, *other != packet);
    free(packet);
}

static void make(Queue *queue, Payload payload, int64_t made_ns) {
    if (queue_tags_packets(queue))
        queue_note(queue, PACKET_EVENT__MADE, made_ns);
    queue_add(queue,
              &(Parcel){payload, queue->stack->actor->setup->node->address, .made_ns = made_ns},
              made_ns);
}

void queue_catch_up(Queue *queue, int64_t now_ns) {
    Actor *actor = queue->stack->actor;
    queue->notes.count = 0;
    // A node that is woken later than it asked has been inactive, and has made nothing meanwhile.
    if (queue->next_made_ns < now_ns - 2 * actor->setup->timing->slot_ns)
        queue->next_made_ns =
            now_ns + queue->stack->source->gap_ns(actor, network_of(queue)->interval_ns, true);
    while (queue->next_made_ns <= now_ns) {
        make(queue, node_filling(actor->setup->node), queue->next_made_ns);
        queue->next_made_ns +=
            queue->stack->source->gap_ns(actor, network_of(queue)->interval_ns, false);
    }
}

static unsigned hop_for(Queue *queue, const Parcel *packet, int64_t now_ns) {
    Stack *stack = queue->stack;
    return stack->router->next_hop(stack->routes, stack->actor, packet->payload.destination,
                                   now_ns);
}

static bool has_own_packet(const Queue *queue) {
    EACH (packet, queue->packets)
        if (!(*packet)->hops)
            return true;
    return false;
}

static bool can_pull(const Queue *queue) {
    const Source *source = queue->stack->source;
    return source && source->pull && queue->packets.count < network_of(queue)->queue &&
           !has_own_packet(queue);
}

Parcel *queue_next(Queue *queue, int64_t now_ns, unsigned *next_hop) {
    const Stack *stack = queue->stack;
    Payload payload;
    if (can_pull(queue) &&
        stack->source->pull(stack->actor->setup->node, stack->datagrams, &payload)) {
        make(queue, payload, now_ns);
        if (stack->source->queued)
            stack->source->queued(stack->datagrams, payload.size);
    }
    EACH (packet, queue->packets)
        if ((*packet)->ready_ns <= now_ns &&
            (*next_hop = hop_for(queue, *packet, now_ns)) != NO_ROUTE)
            return *packet;
    return NULL;
}

int64_t queue_next_ns(Queue *queue, int64_t now_ns) {
    if (can_pull(queue))
        return now_ns;
    int64_t next_ns = NEVER_NS;
    EACH (packet, queue->packets)
        if (next_ns > now_ns && hop_for(queue, *packet, now_ns) != NO_ROUTE)
            next_ns = earlier(next_ns, (*packet)->ready_ns);
    return later(next_ns, now_ns);
}
