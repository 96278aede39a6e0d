#include "node/link/framing.h"

#include "node/settings.h"

static Transmit *transmit(Stack *stack, FrameKind kind, uint32_t payload_id, const uint8_t *body,
                          size_t size, const Departure *departure) {
    Actor *actor = stack->actor;
    const NodeSetup *node = actor->setup->node;
    Transmit *frame = actor_transmit(
        actor, channel_span(actor->setup->band, departure->decision.channel), node->modulation,
        departure->start_ns, frame_airtime_ns(size, node->bit_rate));
    // No Ack would tell whether a quiet broadcast was heard.
    if (departure->decision.level_db && departure->next_hop != ADDRESS_ALL)
        frame->level_db = fmin(frame->level_db, departure->decision.level_db);
    FrameHeader header = {kind, node->address, departure->next_hop,
                          stack_stamp(stack, departure->start_ns), payload_id};
    frame_seal(actor_attach_data(actor, frame, FRAME_OVERHEAD_BYTES + size), &header, body, size,
               node_frame_key(node));
    stack->sending_until_ns = departure->start_ns + frame->duration_ns;
    return frame;
}

static PacketTag *tag_of(Actor *actor, const Parcel *packet) {
    PacketTag *tag = ARENA_ARRAY(&actor->scratch, PacketTag, 1);
    *tag = (PacketTag){PROTOBUF_C_MESSAGE_INIT(&packet_tag__descriptor),
                       packet->origin,
                       packet->payload.destination,
                       packet->number,
                       packet->payload.size,
                       packet->made_ns};
    return tag;
}

Transmit *frame_packet(Queue *queue, Parcel *packet, const Departure *departure) {
    Stack *stack = queue->stack;
    const Payload *payload = &packet->payload;
    if (!packet->was_offered) {
        packet->was_offered = true;
        packet->payload_id = stack_stamp(stack, departure->start_ns);
        packet->number = packet->hops ? packet->number : queue->next_number++;
    }
    uint8_t body[BODY_LIMIT_BYTES];
    size_t size = stack_relays(stack) ? ROUTE_HEADER_BYTES : 0;
    if (size)
        route_header_write(body, &(RouteHeader){payload->kind, packet->origin, payload->destination,
                                                packet->number, packet->hops,
                                                node_network(stack->actor->setup->node)->depth_m});
    if (payload->bytes)
        memcpy(body + size, payload->bytes, payload->size);
    else
        memset(body + size, 0, payload->size);
    size += payload->size;
    if (departure->decision.itinerary) {
        memcpy(body + size, departure->decision.itinerary, ITINERARY_SLOTS);
        size += ITINERARY_SLOTS;
    }
    Transmit *frame = transmit(stack, stack_relays(stack) ? FRAME_ROUTED : payload->kind,
                               packet->payload_id, body, size, departure);
    if (queue_tags_packets(queue))
        frame->packet = tag_of(stack->actor, packet);
    return frame;
}

Transmit *frame_beacon(Stack *stack, const Departure *departure) {
    uint8_t body[BODY_LIMIT_BYTES];
    size_t room = earlier(sizeof body, node_network(stack->actor->setup->node)->body_bytes);
    size_t size =
        stack->router->write_beacon(stack->routes, stack->actor, body, room, departure->start_ns);
    return transmit(stack, FRAME_BEACON, 0, body, size, departure);
}
