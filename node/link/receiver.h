// The receiving half of a node: it refuses replays, and acknowledges the rest.
#pragma once

#include "node/stack.h"

// Starts zeroed. Release with free(receiver.heard.items).
typedef struct {
    int64_t oldest;          // the stamp of the oldest frame that could still be fresh
    LIST(FrameHeader) heard; // since then
} Receiver;

// Whether an authentic data frame is being heard for the first time. It remembers the frame.
bool receiver_is_fresh(Receiver *receiver, const Stack *stack, const Heard *frame,
                       const FrameHeader *header);

// At the frame's own rate, and only if the MAC has room for it.
void receiver_acknowledge(Stack *stack, const Heard *frame, const FrameHeader *header,
                          int64_t now_ns);
