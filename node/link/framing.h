// Puts a packet or a beacon in a frame, and that in the plan.
#pragma once

#include "node/net/queue.h"

typedef struct {
    int64_t start_ns;
    unsigned next_hop;
    Decision decision;
} Departure;

Transmit *frame_packet(Queue *queue, Parcel *packet, const Departure *departure);
Transmit *frame_beacon(Stack *stack, const Departure *departure);
