#include "node/link/receiver.h"

#include "node/settings.h"

bool receiver_is_fresh(Receiver *receiver, const Actor *actor, const Heard *frame,
                       const FrameHeader *header) {
    int64_t slot = slot_at(actor->setup->timing, frame->start_ns);
    if (header->slot != slot)
        return false;
    if (receiver->slot != slot) {
        receiver->slot = slot;
        receiver->heard_from.count = 0;
    }
    EACH (source, receiver->heard_from)
        if (*source == header->source)
            return false;
    *APPEND(receiver->heard_from) = header->source;
    return true;
}

void receiver_acknowledge(Receiver *receiver, const Stack *stack, const Heard *frame,
                          const FrameHeader *header, int64_t now_ns) {
    Actor *actor = stack->actor;
    int64_t duration_ns = frame->duration_ns * FRAME_OVERHEAD_BYTES / (int64_t)frame->data.len;
    int64_t start_ns = stack->mac->ack_start_ns(
        actor->setup, (Interval){frame->start_ns, frame->start_ns + frame->duration_ns},
        duration_ns, now_ns, receiver->acking_until_ns);
    if (start_ns == NEVER_NS || duration_ns < SHORTEST_TRANSMIT_NS)
        return;
    Transmit *ack = actor_transmit(actor, SPAN_OF(frame), frame->waveform, start_ns, duration_ns);
    FrameHeader answer = frame_ack_header(header);
    frame_seal(actor_attach_data(actor, ack, FRAME_OVERHEAD_BYTES), &answer, NULL, 0,
               node_frame_key(actor->setup->node));
    receiver->acking_until_ns = start_ns + duration_ns;
}
