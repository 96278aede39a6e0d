// Derives the parts of the slot, and the warm-up, that a scenario leaves open, and checks the rest.
#include "lib/scenario/motion.h"
#include "lib/scenario/neighbourhood.h"
#include "lib/scenario/reading/reading.h"

#include <stdlib.h>

enum { WARMUP_SLOTS_A_CHANNEL = 200, EXACT_ROUNDS = 12 };

static int64_t whole_milliseconds(int64_t ns) {
    return (ns + MILLISECOND_NS - 1) / MILLISECOND_NS * MILLISECOND_NS;
}

static int64_t guard_ns(const Scenario *scenario, const Needs *needs) {
    return scenario->timing.guard_ns != DERIVED           ? scenario->timing.guard_ns
           : scenario->overlap || !scenario->counts_slots ? 0
                                                          : whole_milliseconds(needs->guard_ns);
}

// Where nothing keeps to slots, they are only the jammers' and the sniffers' turns.
static int64_t slot_ns(const Scenario *scenario, const Needs *needs) {
    int64_t lead_ns = guard_ns(scenario, needs) + scenario->timing.sense_ns;
    if (!scenario->counts_slots)
        return later(SECOND_NS, whole_milliseconds(2 * lead_ns));
    int64_t traffic_ns = scenario->overlap ? needs->frame_ns : needs->traffic_ns + 1;
    // With no traffic, jammers and sniffers still need time to act in.
    return whole_milliseconds(lead_ns + (needs->traffic_ns ? traffic_ns : SECOND_NS));
}

static bool moves_by_the_slot(const Scenario *scenario) {
    bool has_routes = false, has_cues = !scenario->duration_ns;
    EACH (actor, scenario->actors)
        has_routes |= actor->waypoints.count > 0 || actor->voyage.motion != &waypoints_motion;
    EACH (step, scenario->script) {
        if (step->cue.slot == UNSET && scenario->keeps_slots)
            return true; // it waits for a slot, where a later step may overtake it
        has_cues |= step->cue.slot != UNSET;
        EACH (change, step->changes)
            has_routes |= change->rerouted;
    }
    return has_routes && has_cues;
}

// A longer slot carries the actors farther, which may call for a longer slot again. Routes end, so
// this does too; where it only creeps toward its limit, it is made to take steps of 1%.
static Needs derive_slot(Scenario *scenario) {
    // Where some things are timed in slots and others in seconds, their order depends on the slot.
    bool is_mixed = false;
    EACH (step, scenario->script)
        is_mixed |= (step->cue.slot != UNSET) == (scenario->duration_ns > 0);
    Needs needs = neighbourhoods_survey(scenario, is_mixed ? SECOND_NS / 10 : 1);
    int64_t length_ns = slot_ns(scenario, &needs);
    for (int round = 0; is_mixed || moves_by_the_slot(scenario); round++) {
        free(needs.around);
        needs = neighbourhoods_survey(scenario, length_ns);
        int64_t needed_ns = slot_ns(scenario, &needs);
        if (needed_ns <= length_ns)
            break;
        int64_t stride_ns = round < EXACT_ROUNDS ? 0 : whole_milliseconds(length_ns / 100);
        length_ns = later(needed_ns, length_ns + stride_ns);
    }
    scenario->timing.slot_ns = length_ns;
    return needs;
}

static bool check_slot(const Scenario *scenario, const Needs *needs, Error *error) {
    const Timing *timing = &scenario->timing;
    const Tree *place = tree_get(tree_get(scenario->resolved, "timing"), "slot");
    int64_t lead_ns = timing->guard_ns + timing->sense_ns;
    if (timing->slot_ns < lead_ns + MILLISECOND_NS)
        return BLAME(place, error, "%g s is too short for %g s of guard and %g s of sensing",
                     to_seconds(timing->slot_ns), to_seconds(timing->guard_ns),
                     to_seconds(timing->sense_ns));
    return timing->slot_ns >= lead_ns + needs->least_traffic_ns || scenario->overlap ||
           !network_is_slotted(&scenario->network) ||
           BLAME(place, error,
                 "%g s is too short for its frame; it needs %g s: %g s of guard, %g s of sensing, "
                 "and %g s for the frame and any Ack to cross the water. To let them land in later "
                 "slots, set `timing.overlap`",
                 to_seconds(timing->slot_ns),
                 to_seconds(whole_milliseconds(lead_ns + needs->least_traffic_ns)),
                 to_seconds(timing->guard_ns), to_seconds(timing->sense_ns),
                 to_seconds(needs->least_traffic_ns));
}

static void fit_to_slot(const Scenario *scenario, Needs *needs) {
    const Timing *timing = &scenario->timing;
    int64_t lead_ns = timing->guard_ns + timing->sense_ns;
    int64_t traffic_ns = scenario->overlap ? needs->traffic_ns : needs->least_traffic_ns;
    int64_t overrun_ns = lead_ns + traffic_ns - timing->slot_ns;
    for (size_t i = 0; i < scenario->actors.count; i++) {
        Neighbourhood *around = &needs->around[i];
        if (around->ack_offset_ns)
            around->ack_offset_ns = scenario->overlap ? 0 : lead_ns + around->ack_offset_ns;
        if (overrun_ns > 0 && network_is_slotted(&scenario->network))
            around->overrun_ns = lead_ns + needs->traffic_ns - timing->slot_ns + MILLISECOND_NS;
    }
}

static void tell_nodes(Scenario *scenario, const Needs *needs) {
    ActorSpec *actors = scenario->actors.items;
    for (size_t i = 0; i < scenario->actors.count; i++)
        if (actors[i].role == ROLE__NODE)
            actors[i].node.around = needs->around[i];
    EACH (step, scenario->script)
        EACH (change, step->changes)
            if (change->spec.role == ROLE__NODE)
                change->spec.node = actors[change->actor].node;
}

static bool limit_length(Scenario *scenario, Error *error) {
    Timing *timing = &scenario->timing;
    bool counts_ticks = !network_is_slotted(&scenario->network);
    int64_t most_slots = counts_ticks ? (int64_t)INT32_MAX * FRAME_TICK_NS / timing->slot_ns
                                      : LONGEST_RUN_NS / timing->slot_ns - timing->warmup;
    timing->duration_ns = scenario->duration_ns;
    if (scenario->duration_ns)
        timing->slots = 1 + (scenario->duration_ns - 1) / timing->slot_ns;
    else if (scenario->endless || scenario->stop_ns)
        timing->slots = later(1, earlier(timing->slots, most_slots));
    const Tree *place = tree_get(scenario->resolved, scenario->duration_ns ? "duration" : "slots");
    if (timing->slots > SLOT_LIMIT)
        return BLAME(place, error, "the run would pass the limit of %d slots", SLOT_LIMIT);
    return timing->slots <= most_slots ||
           BLAME(place, error, "the run would pass the limit of %s of virtual time",
                 counts_ticks ? "248 days, with this MAC," : "73 years");
}

bool derive_timing(Reader *reader) {
    Scenario *scenario = scenario_of(reader);
    Timing *timing = &scenario->timing;
    *timing = scenario->given_timing;
    size_frames(scenario);
    Needs needs = timing->slot_ns == DERIVED ? derive_slot(scenario)
                                             : neighbourhoods_survey(scenario, timing->slot_ns);
    timing->guard_ns = guard_ns(scenario, &needs);
    if (timing->warmup == DERIVED)
        timing->warmup = needs.hears_primaries * WARMUP_SLOTS_A_CHANNEL * scenario->band.channels;
    scenario->needed_guard_ns = needs.guard_ns;
    scenario->is_timed = true;
    fit_to_slot(scenario, &needs);
    tell_nodes(scenario, &needs);
    free(needs.around);
    return check_slot(scenario, &needs, reader->error) && limit_length(scenario, reader->error);
}

void derive_neighbourhoods(Scenario *scenario) {
    Needs needs = neighbourhoods_survey(scenario, scenario->timing.slot_ns);
    scenario->needed_guard_ns = needs.guard_ns;
    fit_to_slot(scenario, &needs);
    tell_nodes(scenario, &needs);
    free(needs.around);
}
