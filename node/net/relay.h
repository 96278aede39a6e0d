// What a node does with a routed packet that it has heard: deliver it, pass it on, or leave it.
#pragma once

#include "node/net/queue.h"

// Starts zeroed.
typedef struct {
    LIST(struct Seen) origins;
    LIST(struct Repeat) neighbours;
} Relay;

void relay_release(Relay *relay);

// `body` is that of an authentic FRAME_ROUTED, for this node or for all.
void relay_take(Relay *relay, Queue *queue, const FrameHeader *header, const uint8_t *body,
                size_t size, int64_t now_ns);
