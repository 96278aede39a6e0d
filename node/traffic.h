// A node's traffic: the queue of what it has to send, and where that goes which it receives.
#pragma once

#include "lib/actor/actor.h"
#include "lib/phy/frame.h"

typedef struct {
    FrameKind kind;
    const uint8_t *bytes;
    size_t size;
    unsigned destination;
} Payload;

// Only `peek` is required. With no `create`, the state is NULL.
typedef struct {
    void *(*create)(void);
    void (*destroy)(void *state);
    // The head of the queue, which stays until it is popped. False if there is none.
    bool (*peek)(void *state, const NodeSetup *node, Payload *payload);
    // The head, of that size, has been acknowledged.
    void (*pop)(void *state, const NodeSetup *node, size_t size);
    // A payload has come that is more than filling. It may be a repeat.
    void (*deliver)(void *state, const FrameHeader *header, const uint8_t *bytes, size_t size);
    // Called last at each wake.
    void (*report)(void *state, Actor *actor, int64_t now_ns);
} Traffic;

extern const Traffic saturated_traffic, udp_traffic;
