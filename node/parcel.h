// What a node has to send: its own payload, or one that it relays.
#pragma once

#include "lib/phy/frame.h"

typedef struct {
    FrameKind kind;
    const uint8_t *bytes; // NULL for filling
    size_t size;
    unsigned destination;
} Payload;

typedef struct {
    Payload payload;
    unsigned origin, hops; // that it has made
    uint32_t number;       // among its origin's, from when it is first offered
    int64_t made_ns;       // known only at its origin
    int64_t ready_ns;      // it is held until then

    // On this hop.
    bool was_offered, is_in_hand;
    uint32_t payload_id;
    int64_t tries;
} Parcel;
