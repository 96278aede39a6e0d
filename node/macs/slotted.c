// Each slot is a guard, a window for sensing, the frames, and their Acks.
#include "node/mac.h"

#include "node/settings.h"

enum { MOST_DOUBLINGS = 3 };

int64_t slotted_next_ns(const Setup *setup, int64_t from_ns) {
    return slot_start_ns(setup->timing, slot_from(setup->timing, from_ns));
}

bool slotted_opportunity(const Setup *setup, int64_t now_ns, Opportunity *opportunity) {
    const NodeSetup *node = setup->node;
    int64_t slot = slot_at(setup->timing, now_ns);
    *opportunity = (Opportunity){
        slot,
        {sense_start_ns(setup->timing, slot), data_start_ns(setup->timing, slot)},
        slot >= 0 && (!node->takes_turns || has_turn(slot, node->address, node->peer))};
    return now_ns <= opportunity->sensing.start_ns;
}

int64_t slotted_ack_start_ns(const Setup *setup, Interval frame, int64_t ack_ns, int64_t now_ns,
                             int64_t free_ns) {
    const Timing *timing = setup->timing;
    int64_t slot = slot_at(timing, frame.start_ns);
    int64_t frames_in_ns =
        later(frame.end_ns, slot_start_ns(timing, slot) + setup->node->ack_offset_ns);
    int64_t start_ns = later(later(frames_in_ns + TURNAROUND_NS, free_ns), now_ns);
    // Before the data phase, the node's own frame may still be waiting to go.
    bool in_time = now_ns > data_start_ns(timing, slot) &&
                   start_ns + ack_ns <= slot_start_ns(timing, slot + 1);
    return in_time ? start_ns : NEVER_NS;
}

double mean_backoff_ns(const Setup *setup, unsigned failures) {
    return (double)(node_network(setup->node)->backoff_ns
                    << earlier(failures ? failures - 1 : 0, MOST_DOUBLINGS));
}

// Relays that failed together would fail together again. Other nodes have no backoff here.
static int64_t backoff_ns(Actor *actor, unsigned failures) {
    if (!failures || !node_network(actor->setup->node)->backoff_ns)
        return 0;
    int64_t slot_ns = actor->setup->timing->slot_ns;
    return (int64_t)(2 * random_uniform(&actor->random) * mean_backoff_ns(actor->setup, failures)) /
           slot_ns * slot_ns;
}

const Mac slotted_mac = {{{"slotted"}, TIME_SHARED_SLOTS},
                         slotted_next_ns,
                         slotted_opportunity,
                         slotted_ack_start_ns,
                         backoff_ns};
