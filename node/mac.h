// A MAC says when a node may use the water; its policy says on which channel. A new one is a file
// in macs/, a row in layers.c and a line in meson.build.
#pragma once

#include "lib/actor/actor.h"

// One chance to sense, and perhaps to send.
typedef struct {
    int64_t slot;
    Interval sensing; // a frame follows it
    bool may_send;
} Opportunity;

typedef struct {
    MacKind kind;
    // The first time, from then on, at which to look for a chance.
    int64_t (*next_ns)(const Setup *setup, int64_t from_ns);
    // False if the node has come too late for the present one.
    bool (*opportunity)(const Setup *setup, int64_t now_ns, Opportunity *opportunity);
    // When the Ack of a frame may start, at `free_ns` or later. NEVER_NS if it cannot be in time.
    int64_t (*ack_start_ns)(const Setup *setup, Interval frame, int64_t ack_ns, int64_t now_ns,
                            int64_t free_ns);
    // How long to wait after a try, with that many frames in a row unanswered. It may be NULL.
    int64_t (*backoff_ns)(Actor *actor, unsigned failures);
} Mac;

extern const Kind *const macs[];

// What MACs with slots have in common. All others keep to these in the warm-up.
int64_t slotted_next_ns(const Setup *setup, int64_t from_ns);
bool slotted_opportunity(const Setup *setup, int64_t now_ns, Opportunity *opportunity);
int64_t slotted_ack_start_ns(const Setup *setup, Interval frame, int64_t ack_ns, int64_t now_ns,
                             int64_t free_ns);

// What those without have in common.
int64_t unslotted_next_ns(const Setup *setup, int64_t from_ns);
int64_t unslotted_ack_start_ns(const Setup *setup, Interval frame, int64_t ack_ns, int64_t now_ns,
                               int64_t free_ns);
int64_t unslotted_backoff_ns(Actor *actor, unsigned failures);

// The mean wait, which doubles with each failure up to a limit.
double mean_backoff_ns(const Setup *setup, unsigned failures);
