// A router says which neighbour a packet goes to next, from what its node has heard. A new one is a
// file in routers/, a row in layers.c and a line in meson.build.
#pragma once

#include "lib/actor/actor.h"
#include "node/parcel.h"

enum { NO_ROUTE = ADDRESS_ALL + 1 };

// The node that a packet has just been heard from.
typedef struct {
    unsigned address;
    double depth_m; // 0 unless the router knows depths
} LastHop;

// Only `kind` and `next_hop` are required. With no `create`, the state is NULL.
typedef struct {
    RouterKind kind;
    void *(*create)(Actor *actor, int64_t now_ns);
    void (*destroy)(void *state);

    // An address, ADDRESS_ALL, or NO_ROUTE to keep it waiting.
    unsigned (*next_hop)(void *state, Actor *actor, unsigned destination, int64_t now_ns);
    // A new packet has come. Gives how long to hold it, if it is to go on, or NEVER_NS to leave it.
    int64_t (*admit)(void *state, Actor *actor, const Parcel *packet, LastHop from);
    // Whether to give up a packet that it holds, on hearing another node send it.
    bool (*yields_to)(const Actor *actor, LastHop other);
    // How a frame to that neighbour went.
    void (*learn)(void *state, unsigned hop, bool acked, int64_t now_ns);

    // When its next beacon is due; that beacon, in at most `room` bytes; and another node's.
    int64_t (*beacon_ns)(void *state, Actor *actor, int64_t now_ns);
    size_t (*write_beacon)(void *state, Actor *actor, uint8_t *bytes, size_t room, int64_t now_ns);
    void (*hear_beacon)(void *state, unsigned from, const uint8_t *bytes, size_t size,
                        int64_t now_ns);
} Router;

extern const Kind *const routers[];
