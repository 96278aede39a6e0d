#include "node/link/receiver.h"

#include "node/settings.h"

bool receiver_is_fresh(Receiver *receiver, const Stack *stack, const Heard *frame,
                       const FrameHeader *header) {
    int64_t age_ns = stack_is_unslotted(stack) ? stack->actor->setup->timing->slot_ns : 0;
    int64_t oldest = stack_stamp(stack, frame->start_ns - age_ns);
    if (header->slot < oldest || header->slot > stack_stamp(stack, frame->start_ns))
        return false;
    // Frames are heard as they end, so not quite in the order in which they start.
    if (receiver->oldest != oldest)
        KEEP_IF(other, receiver->heard,
                other->slot >= stack_stamp(stack, frame->start_ns - 2 * age_ns));
    receiver->oldest = oldest;
    EACH (other, receiver->heard)
        if (other->source == header->source && other->slot == header->slot)
            return false;
    *APPEND(receiver->heard) = *header;
    return true;
}

void receiver_acknowledge(Stack *stack, const Heard *frame, const FrameHeader *header,
                          int64_t now_ns) {
    Actor *actor = stack->actor;
    int64_t duration_ns = frame->duration_ns * FRAME_OVERHEAD_BYTES / (int64_t)frame->data.len;
    // In a slot, the node's own frame is over or was never sent.
    int64_t free_ns =
        later(stack->acking_until_ns, stack_is_unslotted(stack) ? stack->sending_until_ns : 0);
    int64_t start_ns = stack->mac->ack_start_ns(
        actor->setup, (Interval){frame->start_ns, frame->start_ns + frame->duration_ns},
        duration_ns, now_ns, free_ns);
    if (start_ns == NEVER_NS || duration_ns < SHORTEST_TRANSMIT_NS)
        return;
    Transmit *ack = actor_transmit(actor, SPAN_OF(frame), frame->waveform, start_ns, duration_ns);
    FrameHeader answer = frame_ack_header(header);
    if (node_network(actor->setup->node)->reports_sinr)
        ack_put_sinr(&answer, frame->sinr_db);
    frame_seal(actor_attach_data(actor, ack, FRAME_OVERHEAD_BYTES), &answer, NULL, 0,
               node_frame_key(actor->setup->node));
    stack->acking_until_ns = start_ns + duration_ns;
}
