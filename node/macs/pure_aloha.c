// A node sends as soon as it has something to send, and never senses first.
#include "node/mac.h"

#include "node/settings.h"

int64_t unslotted_next_ns(const Setup *setup, int64_t from_ns) {
    return slot_at(setup->timing, from_ns) < 0 ? slotted_next_ns(setup, from_ns) : from_ns;
}

// The sender waits no longer than for an Ack that leaves at once.
int64_t unslotted_ack_start_ns(const Setup *setup, Interval frame, int64_t ack_ns, int64_t now_ns,
                               int64_t free_ns) {
    (void)setup;
    (void)ack_ns;
    int64_t start_ns = later(frame.end_ns + TURNAROUND_NS, now_ns);
    return free_ns <= start_ns ? start_ns : NEVER_NS;
}

// After a success too, or a node with much to send would keep the water to itself.
int64_t unslotted_backoff_ns(Actor *actor, unsigned failures) {
    return llround(-log1p(-random_uniform(&actor->random)) *
                   mean_backoff_ns(actor->setup, failures));
}

static bool opportunity(const Setup *setup, int64_t now_ns, Opportunity *opportunity) {
    *opportunity = (Opportunity){slot_at(setup->timing, now_ns), {now_ns, now_ns}, true};
    return opportunity->slot >= 0 || slotted_opportunity(setup, now_ns, opportunity);
}

const Mac pure_aloha_mac = {{{"pure-aloha"}, TIME_UNSLOTTED},
                            unslotted_next_ns,
                            opportunity,
                            unslotted_ack_start_ns,
                            unslotted_backoff_ns};
