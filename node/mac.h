// A MAC says when a node may use the water; its policy says on which channel.
#pragma once

#include "lib/core/clock.h"
#include "proto/seajam.pb-c.h"

#include <stdbool.h>

// One chance to sense, and perhaps to send.
typedef struct {
    int64_t slot;
    Interval sensing; // a frame starts at its end
    bool may_send;
} Opportunity;

typedef struct {
    // False if the node has come too late for the present one.
    bool (*opportunity)(const Setup *setup, int64_t now_ns, Opportunity *opportunity);
    // When the Ack of a frame may start, at `free_ns` or later. NEVER_NS if it cannot be in time.
    int64_t (*ack_start_ns)(const Setup *setup, Interval frame, int64_t ack_ns, int64_t now_ns,
                            int64_t free_ns);
} Mac;

extern const Mac slotted_mac;
