// Seals frames for the modem, and opens those that it brings.
#include "node/stack.h"

FrameFormat link_format(const Stack *stack) {
    ProtobufCBinaryData key = stack_node(stack)->frame_key;
    return (FrameFormat){key.data, key.len, stack->modem->has_short_frames,
                         stack->router->kind.knows_depth};
}

int64_t link_airtime_ns(const Stack *stack, double bit_rate, size_t body_bytes) {
    return stack->modem->airtime_ns(stack->modem, bit_rate,
                                    frame_overhead_bytes(link_format(stack)) + body_bytes);
}

int64_t link_usual_ns(const Stack *stack) {
    const NetworkSetup *network = stack_network(stack);
    return link_airtime_ns(stack, network->least_bit_rate, network->longest_body_bytes) +
           link_airtime_ns(stack, network->least_bit_rate, 0);
}

int64_t link_exchange_ns(const Stack *stack) {
    const Timing *timing = stack->actor->setup->timing;
    if (stack_is_slotted(stack))
        return timing->slot_ns;
    return 3 * stack_network(stack)->reach_ns + timing->sense_ns + stack->modem->turnaround_ns +
           link_usual_ns(stack);
}

int64_t link_extra_ns(const Stack *stack, double bit_rate, int64_t frame_ns) {
    const int64_t slot_ns = stack->actor->setup->timing->slot_ns;
    int64_t extra_ns =
        frame_ns + link_airtime_ns(stack, bit_rate, 0) - link_usual_ns(stack) - ROUNDING_NS;
    return stack_is_slotted(stack) ? (later(0, extra_ns) + slot_ns - 1) / slot_ns * slot_ns
                                   : extra_ns;
}

int64_t link_stamp(const Stack *stack, int64_t time_ns) {
    if (stack_is_slotted(stack) && !stack->modem->has_short_frames)
        return slot_at(stack->actor->setup->timing, time_ns);
    return (uint32_t)(stack_node(stack)->stamp_offset +
                      (time_ns - stack_origin_ns(stack)) / FRAME_TICK_NS);
}

bool link_numbers_payloads(const Stack *stack) {
    return stack->modem->has_short_frames || stack_network(stack)->without_acks;
}

int64_t link_free_ns(const Stack *stack) {
    return later(later(stack->now_ns + stack->modem->turnaround_ns, stack_origin_ns(stack)),
                 later(stack->busy_until_ns, stack->next_start_ns));
}

void link_send(Stack *stack, Departure *departure, const FrameHeader *header, const uint8_t *body,
               size_t size) {
    const NodeSetup *node = stack_node(stack);
    FrameFormat format = link_format(stack);
    uint8_t frame[FRAME_LIMIT_BYTES];
    frame_seal(frame, header, body, size, format);
    if (!departure->modulation.bit_rate)
        departure->modulation = (Modulation){node->modulation, node->bit_rate};
    stack->busy_until_ns =
        stack->modem->send(stack->modem, departure, frame, frame_overhead_bytes(format) + size);
    // The next must have a new stamp, and not run into this one at a receiver that is closing.
    int64_t spare_ns = (stack->busy_until_ns - departure->start_ns) / 200;
    stack->next_start_ns =
        later(departure->start_ns + FRAME_TICK_NS, stack->busy_until_ns + spare_ns);
}

void link_send_control(Stack *stack, Departure departure, unsigned to, const void *body,
                       size_t size) {
    FrameHeader header = {FRAME_CONTROL, stack_node(stack)->address, to,
                          link_stamp(stack, departure.start_ns)};
    departure.tag = frame_tag(&header);
    link_send(stack, &departure, &header, body, size);
}

// Nodes on real modems share no clock, so each one's stamps need only rise.
static bool is_newest(FrameLog *log, const FrameHeader *header) {
    EACH (newest, log->headers) {
        if (newest->source == header->source) {
            bool is_new = header->stamp > newest->stamp;
            *newest = is_new ? *header : *newest;
            return is_new;
        }
    }
    *APPEND(log->headers) = *header;
    return true;
}

// Whether it is being heard for the first time, and about as soon as sound could bring it.
static bool is_fresh(Stack *stack, const Received *received, const FrameHeader *header) {
    FrameLog *log = &stack->heard;
    if (stack->modem->has_short_frames)
        return is_newest(log, header);
    int64_t start_ns = received->time.start_ns;
    int64_t age_ns =
        stack_is_slotted(stack) ? stack_network(stack)->overrun_ns : link_exchange_ns(stack);
    int64_t oldest = link_stamp(stack, later(0, start_ns - age_ns));
    if (header->stamp < oldest || header->stamp > link_stamp(stack, start_ns))
        return false;
    // Frames are heard as they end, so not quite in the order in which they start.
    if (log->oldest_stamp != oldest)
        KEEP_IF(other, log->headers,
                other->stamp >= link_stamp(stack, later(0, start_ns - 2 * age_ns)));
    log->oldest_stamp = oldest;
    EACH (other, log->headers)
        if (other->source == header->source && other->stamp == header->stamp)
            return false;
    *APPEND(log->headers) = *header;
    return true;
}

bool link_open(Stack *stack, const Received *received, uint8_t *body, Frame *frame) {
    FrameFormat format = link_format(stack);
    FrameHeader *header = &frame->header;
    unsigned address = stack_node(stack)->address;
    if (!frame_peek(received->bytes, received->size, format, header) || header->source == address)
        return false;
    frame->received = received;
    frame->body = body;
    frame->size = received->size - frame_overhead_bytes(format);
    frame->is_for_me = header->destination == address;
    if (!frame->is_for_me && header->destination != ADDRESS_ALL && !stack->mac->kind.overhears &&
        !stack->router->kind.overhears)
        return false;
    // Mere filling is checked, and not copied out.
    bool is_wanted = header->kind > FRAME_DATA || stack->tuner.followed || stack->erasure ||
                     stack->mac->kind.kind.header_bytes;
    return frame_open(received->bytes, received->size, format, is_wanted ? body : NULL) &&
           (header->kind == FRAME_ACK || !format.key_size || is_fresh(stack, received, header));
}
