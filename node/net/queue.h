// A node's packets, its own and others', until the link has done with them.
#pragma once

#include "node/stack.h"

typedef struct {
    Stack *stack;
    LIST(Parcel *) packets; // in the order of coming
    int64_t next_made_ns;   // of a timed source; otherwise NEVER_NS
    uint32_t next_number;
    LIST(PacketNote *) notes; // for the plan in the making
} Queue;

// The stack must outlive it.
Queue queue_start(Stack *stack, int64_t now_ns);
void queue_release(Queue *queue);

// Call it first at each wake. It takes in what a timed source has made since the last.
void queue_catch_up(Queue *queue, int64_t now_ns);

// Takes a copy or, if it is full, counts a drop.
void queue_add(Queue *queue, const Parcel *packet, int64_t now_ns);
void queue_remove(Queue *queue, Parcel *packet);
void queue_note(Queue *queue, PacketEvent event, int64_t time_ns);

// The first that is ready and has somewhere to go, or NULL.
Parcel *queue_next(Queue *queue, int64_t now_ns, unsigned *next_hop);
// When there may be one, if nothing is heard meanwhile.
int64_t queue_next_ns(Queue *queue, int64_t now_ns);

// Whether the emulator needs to be told of this node's packets. It can count the rest by itself.
bool queue_tags_packets(const Queue *queue);
