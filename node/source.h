// Where a node's own packets come from. A new source is a file in traffic/, a row in layers.c and a
// line in meson.build.
#pragma once

#include "lib/actor/actor.h"
#include "node/traffic/datagrams.h"

// It has either `gap_ns` or `pull`.
typedef struct {
    Kind kind;
    // The time until its next packet, whose mean is `interval_ns`.
    int64_t (*gap_ns)(Actor *actor, int64_t interval_ns, bool is_first);
    // Asked when the queue is empty. False if it has nothing; the payload need last only that long.
    bool (*pull)(const NodeSetup *node, Datagrams *datagrams, Payload *payload);
    // Called when a payload that it gave has been queued, or given up after all its tries.
    void (*queued)(Datagrams *datagrams, size_t size);
    void (*given_up)(Datagrams *datagrams);
} Source;

extern const Kind *const timed_sources[];
extern const Source saturated_source, datagram_source;
