// The papers' MAC: each slot is a guard, a window for sensing, the frames, and their Acks. Under
// `tdma` the slots go round the nodes that send, one to each in turn.
#include "node/stack.h"

enum { MOST_DOUBLINGS = 3 };

typedef struct {
    int64_t backoff_ns;
} Options;

static const Field fields[] = {
    {"backoff", read_duration, MEMBER(Options, backoff_ns), .least = 1e-3, .most = 1e6},
    {0},
};

typedef struct {
    bool is_trying;
    int64_t slot;     // of the latest try
    int64_t ended_ns; // when that ended
} Slotted;

static bool takes_turns(const Stack *stack) {
    return stack->mac->kind.time == TIME_OWN_SLOTS;
}

// An Ack that has run over into the guard does not cost the node that slot.
static int64_t next_slot(const Stack *stack) {
    const Slotted *mac = stack->mac_state;
    const Timing *timing = stack->actor->setup->timing;
    const NetworkSetup *network = stack_network(stack);
    int64_t guard_ns = mac->ended_ns == stack->now_ns ? timing->guard_ns : 0;
    int64_t slot = slot_from(timing, later(stack->now_ns - guard_ns, stack_origin_ns(stack)));
    slot =
        later(slot, slot_from(timing, stack->busy_until_ns - timing->guard_ns - timing->sense_ns));
    if (takes_turns(stack))
        slot += (network->turn + network->turns - slot % network->turns) % network->turns;
    return slot;
}

// Waking is dear, so a try that a rest follows is ended after that.
static void end_at(Stack *stack, int64_t time_ns) {
    stack->timer_ns = later(time_ns, stack->access.rest_until_ns);
}

static void on_packet(Stack *stack) {
    Slotted *mac = stack->mac_state;
    const NodeSetup *node = stack_node(stack);
    const Timing *timing = stack->actor->setup->timing;
    int64_t slot = next_slot(stack);
    if (slot_start_ns(timing, slot) > stack->now_ns) {
        stack->timer_ns = slot_start_ns(timing, slot);
        return;
    }
    if (!access_decide(stack))
        return;
    *mac = (Slotted){true, slot};
    bool senses =
        stack->access.decision.action == ACTION_SENSE_AND_SEND && stack->modem->senses_carrier;
    if (senses)
        access_sense(stack, sense_window(timing, slot));
    if ((!node->takes_turns || has_turn(slot, node->address, node->peer)) && arq_begin(stack))
        arq_send(stack, data_start_ns(timing, slot), senses);
    end_at(stack, slot_start_ns(timing, slot + 1));
}

// A frame that is longer than the usual takes more slots.
static int64_t ack_due_ns(const Stack *stack, int64_t slot, double bit_rate, int64_t frame_ns) {
    return slot_start_ns(stack->actor->setup->timing, slot + 1) + stack_network(stack)->overrun_ns +
           link_extra_ns(stack, bit_rate, frame_ns);
}

// Nodes that failed together would fail together again. The papers' saturated senders leave that
// to their policies.
static bool backs_off(const Stack *stack) {
    bool has_rivals = !stack->queue.is_saturated && stack_network(stack)->turns > 1;
    return !takes_turns(stack) &&
           (stack_relays(stack) || has_rivals || ((const Options *)stack->mac_options)->backoff_ns);
}

static int64_t backoff_ns(Stack *stack) {
    int64_t slot_ns = stack->actor->setup->timing->slot_ns;
    if (!stack->arq.failures || !backs_off(stack))
        return 0;
    int64_t mean_ns = (((const Options *)stack->mac_options)->backoff_ns ?: slot_ns)
                      << earlier(stack->arq.failures - 1, MOST_DOUBLINGS);
    return (int64_t)(2 * random_uniform(&stack->actor->random) * (double)mean_ns) / slot_ns *
           slot_ns;
}

static void on_timer(Stack *stack) {
    Slotted *mac = stack->mac_state;
    if (!mac->is_trying)
        return;
    int64_t frame_ns = stack->arq.time.end_ns - stack->arq.time.start_ns;
    int64_t due_ns =
        arq_awaits_ack(stack) ? ack_due_ns(stack, mac->slot, stack->arq.bit_rate, frame_ns) : 0;
    if (stack->now_ns < due_ns) {
        stack->timer_ns = due_ns;
        return;
    }
    *mac = (Slotted){.ended_ns = stack->now_ns};
    arq_end(stack, arq_outcome(stack));
    int64_t wait_ns = backoff_ns(stack);
    if (wait_ns)
        stack->timer_ns = stack->now_ns + wait_ns;
}

// A node with several senders in one slot waits until all their frames are in.
static void acknowledge(Stack *stack, const Frame *frame) {
    const Timing *timing = stack->actor->setup->timing;
    Interval time = frame->received->time;
    int64_t slot = slot_at(timing, time.start_ns);
    if (stack_network(stack)->overrun_ns)
        slot = earlier(slot, frame->header.stamp);
    int64_t frames_in_ns =
        later(time.end_ns, slot_start_ns(timing, slot) + stack_node(stack)->ack_offset_ns);
    int64_t start_ns = later(later(frames_in_ns + stack->modem->turnaround_ns, stack->now_ns),
                             stack->busy_until_ns);
    int64_t due_ns =
        ack_due_ns(stack, slot, frame->received->modulation.bit_rate, time.end_ns - time.start_ns);
    if (stack->now_ns > data_start_ns(timing, slot) &&
        start_ns + arq_ack_airtime_ns(stack, frame) <= due_ns)
        arq_acknowledge(stack, frame, start_ns, due_ns);
}

static void on_frame(Stack *stack, const Frame *frame) {
    if (arq_wants_ack(stack, frame))
        acknowledge(stack, frame);
    else if (frame->header.kind == FRAME_ACK && frame->is_for_me)
        end_at(stack, stack->now_ns);
}

const Mac slotted_mac = {{{"slotted", fields, sizeof(Options)}, TIME_SHARED_SLOTS, .adapts = true},
                         sizeof(Slotted),
                         on_packet,
                         on_timer,
                         on_frame};
const Mac tdma_mac = {
    {{"tdma"}, TIME_OWN_SLOTS, .adapts = true}, sizeof(Slotted), on_packet, on_timer, on_frame};
