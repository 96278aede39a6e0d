// The receiving half of a node: it refuses replays, and acknowledges the rest.
#pragma once

#include "node/stack.h"

// Starts zeroed. Release with free(receiver.heard_from.items).
typedef struct {
    int64_t slot;
    LIST(uint16_t) heard_from; // in that slot; a second frame from one of them is a replay
    int64_t acking_until_ns;
} Receiver;

// Whether an authentic data frame is being heard for the first time. It remembers the frame.
bool receiver_is_fresh(Receiver *receiver, const Actor *actor, const Heard *frame,
                       const FrameHeader *header);

// At the frame's own rate, and only if the MAC has room for it.
void receiver_acknowledge(Receiver *receiver, const Stack *stack, const Heard *frame,
                          const FrameHeader *header, int64_t now_ns);
