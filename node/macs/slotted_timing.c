#include "node/macs/slotted_timing.h"

#include "lib/core/clock.h"
#include "lib/phy/frame.h"
#include "node/macs/slotted_needs.h"

enum { WARMUP_SLOTS_A_CHANNEL = 200, EXACT_ROUNDS = 12 };
static const int64_t longest_run_ns = INT64_MAX / 4;

static int64_t whole_milliseconds(int64_t ns) {
    return (ns + MILLISECOND_NS - 1) / MILLISECOND_NS * MILLISECOND_NS;
}

static int64_t guard_ns(const Timing *timing, const SlotNeeds *needs) {
    return timing->guard_ns == DERIVED ? whole_milliseconds(needs->guard_ns) : timing->guard_ns;
}

static int64_t slot_ns(const Timing *timing, const SlotNeeds *needs) {
    // With no traffic, jammers and sniffers still need time to act in.
    int64_t traffic_ns = needs->traffic_ns ? needs->traffic_ns + 1 : SECOND_NS;
    return whole_milliseconds(guard_ns(timing, needs) + timing->sense_ns + traffic_ns);
}

static SlotNeeds needs_at(const Scenario *scenario, int64_t slot_length_ns) {
    Reach *reach = reach_create(scenario, slot_length_ns);
    SlotNeeds needs = slot_needs(scenario, reach);
    reach_destroy(reach);
    return needs;
}

static bool has_routes(const Scenario *scenario) {
    bool any = false;
    EACH (actor, scenario->actors)
        any |= actor->waypoints.count > 0;
    EACH (step, scenario->script)
        EACH (change, step->changes)
            any |= change->rerouted;
    return any;
}

// A longer slot carries the actors farther, which may call for a longer slot again. Routes end, so
// this does too; where it only creeps toward its limit, it is made to take steps of 1%.
static SlotNeeds derive_slot(Scenario *scenario) {
    SlotNeeds needs = needs_at(scenario, 0);
    int64_t length_ns = slot_ns(&scenario->timing, &needs);
    for (int round = 0; has_routes(scenario); round++) {
        free(needs.inflows);
        needs = needs_at(scenario, length_ns);
        int64_t needed_ns = slot_ns(&scenario->timing, &needs);
        if (needed_ns <= length_ns)
            break;
        int64_t stride_ns = round < EXACT_ROUNDS ? 0 : whole_milliseconds(length_ns / 100);
        length_ns = later(needed_ns, length_ns + stride_ns);
    }
    scenario->timing.slot_ns = length_ns;
    return needs;
}

static bool check_slot(const Scenario *scenario, const SlotNeeds *needs, Error *error) {
    const Timing *timing = &scenario->timing;
    int64_t traffic_ns = later(needs->least_traffic_ns, MILLISECOND_NS);
    int64_t least_ns = timing->guard_ns + timing->sense_ns + traffic_ns;
    return timing->slot_ns >= least_ns ||
           BLAME(tree_get(tree_get(scenario->resolved, "timing"), "slot"), error,
                 "%g s is too short for its frame; it needs %g s: %g s of guard, %g s of sensing, "
                 "and %g s for the frame and any Ack to cross the water",
                 to_seconds(timing->slot_ns), to_seconds(whole_milliseconds(least_ns)),
                 to_seconds(timing->guard_ns), to_seconds(timing->sense_ns),
                 to_seconds(traffic_ns));
}

static void tell_receiver(ActorSpec *actor, const Inflow *inflow, const Timing *timing) {
    if (actor->role != ROLE__NODE)
        return;
    actor->node.acknowledges = inflow->senders > 0;
    actor->node.ack_offset_ns =
        inflow->senders > 1 ? timing->guard_ns + timing->sense_ns + inflow->last_end_ns : 0;
}

static void tell_receivers(Scenario *scenario, const Inflow *inflows) {
    for (unsigned i = 0; i < scenario->actors.count; i++)
        tell_receiver(&scenario->actors.items[i], &inflows[i], &scenario->timing);
    EACH (step, scenario->script)
        EACH (change, step->changes)
            tell_receiver(&change->spec, &inflows[change->actor], &scenario->timing);
}

static bool limit_slots(Scenario *scenario, Error *error) {
    Timing *timing = &scenario->timing;
    bool counts_ticks = scenario->network.mac->time == TIME_UNSLOTTED;
    int64_t most_slots = counts_ticks ? (int64_t)INT32_MAX * FRAME_TICK_NS / timing->slot_ns
                                      : longest_run_ns / timing->slot_ns - timing->warmup;
    if (scenario->endless || scenario->stop_ns)
        timing->slots = later(1, earlier(timing->slots, most_slots));
    return timing->slots <= most_slots ||
           BLAME(tree_get(scenario->resolved, "slots"), error,
                 "the run would pass the limit of %s of virtual time",
                 counts_ticks ? "248 days, with this MAC," : "73 years");
}

bool slotted_derive_timing(Scenario *scenario, Error *error) {
    Timing *timing = &scenario->timing;
    SlotNeeds needs =
        timing->slot_ns == DERIVED ? derive_slot(scenario) : needs_at(scenario, timing->slot_ns);
    timing->guard_ns = guard_ns(timing, &needs);
    if (timing->warmup == DERIVED)
        timing->warmup = needs.hears_primaries * WARMUP_SLOTS_A_CHANNEL * scenario->band.channels;
    scenario->needed_guard_ns = needs.guard_ns;
    scenario->network.reach_ns = needs.reach_ns;
    tell_receivers(scenario, needs.inflows);
    free(needs.inflows);
    return check_slot(scenario, &needs, error) && limit_slots(scenario, error);
}
