// The layers of a node, from the top: a source and its queue, the router, the link (sender,
// receiver and dial), and the MAC and the policy, which choose the time and the channel.
#pragma once

#include "node/mac.h"
#include "node/policy.h"
#include "node/router.h"
#include "node/source.h"

typedef struct {
    Actor *actor;
    const Source *source; // NULL if it makes no packets
    Datagrams *datagrams; // NULL if it has no ports
    const Router *router;
    void *routes; // the router's state
    const Mac *mac;
    const Policy *policy;
    int64_t sending_until_ns, acking_until_ns;
} Stack;

static inline bool stack_is_unslotted(const Stack *stack) {
    return stack->mac->kind.time == TIME_UNSLOTTED;
}

static inline bool stack_relays(const Stack *stack) {
    return stack->router->kind.hops != HOPS_ONE;
}

// What a frame that starts then has for its `slot`.
static inline int64_t stack_stamp(const Stack *stack, int64_t time_ns) {
    const Timing *timing = stack->actor->setup->timing;
    return stack_is_unslotted(stack) ? (time_ns - slot_start_ns(timing, 0)) / FRAME_TICK_NS
                                     : slot_at(timing, time_ns);
}
