// Datagrams from and to the node's ports. Its state is a Datagrams.
#include "node/settings.h"
#include "node/traffic/datagrams.h"

static void *create(void) {
    return duplicate(&(Datagrams){.counts = DATAGRAM_COUNTS__INIT}, sizeof(Datagrams));
}

static void destroy(void *datagrams) {
    datagrams_release(datagrams);
    free(datagrams);
}

// A node that only delivers datagrams may send filling of its own.
static bool peek(void *datagrams, const NodeSetup *node, Payload *payload) {
    return node_takes_datagrams(node) ? datagrams_next_part(datagrams, node->payload_bytes, payload)
                                      : saturated_traffic.peek(NULL, node, payload);
}

static void pop(void *datagrams, const NodeSetup *node, size_t size) {
    if (node_takes_datagrams(node))
        datagrams_part_acked(datagrams, size);
}

static void deliver(void *datagrams, const FrameHeader *header, const uint8_t *bytes, size_t size) {
    datagrams_receive(datagrams, header, bytes, size);
}

// The counts change between wakes, so even a node that only receives reports them once a slot.
static void report(void *state, Actor *actor, int64_t now_ns) {
    const Timing *timing = actor->setup->timing;
    Plan *plan = &actor->plan;
    int64_t next_slot_ns = slot_start_ns(timing, later(0, slot_at(timing, now_ns) + 1));
    plan->datagrams = &((Datagrams *)state)->counts;
    plan->wake_ns = plan->wake_ns ? earlier(plan->wake_ns, next_slot_ns) : next_slot_ns;
}

const Traffic udp_traffic = {create, destroy, peek, pop, deliver, report};
