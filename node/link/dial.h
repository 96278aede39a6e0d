// Where a node listens.
#pragma once

#include "node/stack.h"

typedef struct {
    const Stack *stack;
    const Policy *followed; // its senders', if it hears one channel at a time
    Itinerary itinerary;    // the latest that it has been told
    int64_t slot;           // that it is tuned for
    bool acknowledges;      // as its setup said at the start
} Dial;

Dial dial_start(const Stack *stack, const Policy *followed);

// Call it at each wake, before the sender plans. Gives when it next needs one.
int64_t dial_keep_time(Dial *dial, int64_t now_ns);

// To hear the Ack of a frame on that channel, and when no more is awaited.
void dial_await_ack(const Dial *dial, unsigned channel);
void dial_rest(const Dial *dial);
