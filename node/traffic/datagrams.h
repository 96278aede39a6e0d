// Datagrams over frames: a bounded queue that is split into payloads, and their rejoining at the
// other end. One whose parts do not all arrive, and in order, is lost whole.
#pragma once

#include "lib/core/error.h"
#include "lib/core/memory.h"
#include "node/parcel.h"
#include "proto/seajam.pb-c.h"

enum {
    LABEL_LIMIT_BYTES = 4,
    DATAGRAM_LIMIT_BYTES = LABEL_LIMIT_BYTES + UINT16_MAX,
    DATAGRAM_QUEUE_LIMIT_BYTES = 1 << 20
};

typedef struct Datagram {
    struct Datagram *next;
    size_t size;
    unsigned node; // that it is for, or that it came from
    uint8_t bytes[];
} Datagram;

typedef struct {
    Datagram *first, *last;
} DatagramQueue;

// Starts zeroed.
typedef struct {
    DatagramQueue outgoing, arrived;
    size_t queued_bytes, sent_bytes; // in all of `outgoing`; taken, of its first
    LIST(struct Rejoiner) rejoiners; // one for each sender
    DatagramCounts counts;
} Datagrams;

void datagrams_release(Datagrams *datagrams);

// Queues a copy to send or, if the queue is full, counts an overflow.
void datagrams_offer(Datagrams *datagrams, unsigned node, const uint8_t *bytes, size_t size);

// The next part to send, the same until it is taken. False if the queue is empty.
bool datagrams_next_part(const Datagrams *datagrams, size_t most_bytes, Payload *part);
void datagrams_part_taken(Datagrams *datagrams, size_t size);
// Drops what is left of a datagram that has been begun.
void datagrams_abandon(Datagrams *datagrams);

// Takes in a part that has arrived. A repeat is dropped. Parts that were relayed are `numbered`:
// their payload ids run on by one.
void datagrams_receive(Datagrams *datagrams, const FrameHeader *header, bool numbered,
                       const uint8_t *bytes, size_t size);

// The oldest whole datagram that has arrived, or NULL. The caller frees it, and corrects the
// counts if it cannot deliver it.
Datagram *datagrams_take(Datagrams *datagrams);
