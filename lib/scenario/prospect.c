#include "lib/scenario/prospect.h"

#include "lib/core/clock.h"
#include "lib/scenario/reach.h"
#include "lib/scenario/reading.h"
#include "lib/scenario/script.h"

Standing standing_at_start(const Scenario *scenario) {
    Standing standing = {0, situation_at_start(scenario), NEW_ARRAY(Mover, scenario->actors.count),
                         scenario->lines};
    for (size_t i = 0; i < scenario->actors.count; i++)
        standing.movers[i] = mover_start(&scenario->actors.items[i]);
    return standing;
}

Standing standing_copy(const Scenario *scenario, const Standing *standing) {
    size_t count = scenario->actors.count;
    Standing copy = *standing;
    copy.situation.actors = duplicate(standing->situation.actors, count * sizeof(ActorSpec));
    copy.movers = duplicate(standing->movers, count * sizeof(Mover));
    return copy;
}

void standing_release(Standing *standing) {
    free(standing->situation.actors);
    free(standing->movers);
}

// The rest of the run, as a scenario that starts now. Release it even if this fails.
static bool rest_create(Reader *reader, const Standing *now, Scenario *rest) {
    const Scenario *whole = scenario_of(reader);
    Standing copy = standing_copy(whole, now);
    *rest = *whole;
    rest->memory = (Arena){0};
    rest->script = (Steps){0};
    rest->sea = now->situation.sea;
    rest->timing.slots -= now->slot;
    rest->endless = true; // so that no length is refused
    rest->actors.items = duplicate(now->situation.actors, whole->actors.count * sizeof(ActorSpec));
    for (size_t i = 0; i < whole->actors.count; i++) {
        rest->actors.items[i].at = now->movers[i].at;
        rest->actors.items[i].waypoints = now->movers[i].route;
    }
    Reader ahead = {&rest->memory, reader->error, reader->channels, .context = reader->context};
    bool works = script_work_out(&ahead, &copy.situation, now->ahead, &rest->script);
    EACH (step, rest->script)
        step->slot -= now->slot;
    standing_release(&copy);
    return works;
}

static void rest_release(Scenario *rest) {
    EACH (step, rest->script)
        free(step->changes.items);
    free(rest->script.items);
    free(rest->actors.items);
    arena_release(&rest->memory);
}

// What would be derived for the rest of the run. The guard may be DERIVED too.
static Timing timing_needed(Reader *reader, const Standing *now, int64_t guard_ns) {
    Scenario rest;
    rest_create(reader, now, &rest);
    rest.timing.slot_ns = DERIVED;
    rest.timing.guard_ns = guard_ns;
    rest.catalogue->derive_timing(&rest, &(Error){0});
    Timing timing = rest.timing;
    rest_release(&rest);
    return timing;
}

// A route through an ocean is only sampled, so the slot may seem too short with no step at all.
static bool excuse_short_slot(Reader *reader, const Standing *before, const Standing *after,
                              const Tree *place) {
    const Scenario *scenario = scenario_of(reader);
    int64_t guard_ns = scenario->timing.guard_ns;
    if (scenario->network.mac->time == TIME_UNSLOTTED ||
        timing_needed(reader, after, guard_ns).slot_ns <=
            timing_needed(reader, before, guard_ns).slot_ns)
        return true;
    Timing roomy = timing_needed(reader, after, DERIVED);
    double slot_s = to_seconds(roomy.slot_ns + later(0, guard_ns - roomy.guard_ns));
    return BLAME(place, reader->error,
                 "the slot of %g s is too short for a frame and its Ack to cross the water then. "
                 "To leave room, start the run with --set timing.slot=%g --set timing.guard=%g, "
                 "or more",
                 to_seconds(scenario->timing.slot_ns), slot_s,
                 to_seconds(later(guard_ns, roomy.guard_ns)));
}

static void warn_of_stale_sensing(Reader *reader, const Scenario *rest) {
    const Scenario *whole = scenario_of(reader);
    if (reader->warnings && whole->network.mac->time != TIME_UNSLOTTED &&
        rest->needed_guard_ns > later(whole->timing.guard_ns, whole->needed_guard_ns))
        *APPEND(*reader->warnings) =
            arena_format(reader->memory,
                         "sound now takes %.3f s to reach a node, and `timing.guard` is %g s, so "
                         "sensing is stale",
                         to_seconds(rest->needed_guard_ns), to_seconds(whole->timing.guard_ns));
}

// A receiver may have gained a sender, or have to wait longer for the farthest.
static void tell_receivers(const Scenario *rest, Situation *situation, Step *step) {
    for (unsigned i = 0; i < rest->actors.count; i++) {
        ActorSpec *actor = &situation->actors[i];
        const NodeSpec *needed = &rest->actors.items[i].node;
        if (actor->role != ROLE__NODE || (needed->acknowledges <= actor->node.acknowledges &&
                                          needed->ack_offset_ns <= actor->node.ack_offset_ns))
            continue;
        actor->node.acknowledges = true;
        actor->node.ack_offset_ns = later(actor->node.ack_offset_ns, needed->ack_offset_ns);
        *APPEND(step->changes) = (Change){i, *actor, .is_implied = true};
    }
}

static bool alters_who_hears_whom(const Situation *before, const Step *step) {
    bool alters = !seas_are_equal(&before->sea, &step->sea);
    EACH (change, step->changes) {
        const ActorSpec *old = &before->actors[change->actor], *new = &change->spec;
        alters |= change->moved || change->rerouted || new->active != old->active ||
                  new->level_db != old->level_db || new->speed_mps != old->speed_mps;
    }
    return alters;
}

bool prospect_check(Reader *reader, const Standing *before, Standing *after, Step *step,
                    const Tree *place) {
    Scenario rest;
    bool works = rest_create(reader, after, &rest);
    if (!works) {
        Error cause = *reader->error;
        tree_blame(place, reader->error, "a later step of the script would fail: %s", cause.text);
    } else if (alters_who_hears_whom(&before->situation, step)) {
        works = check_coverage(&(Reader){&rest.memory, reader->error, .context = &rest}) &&
                (rest.catalogue->derive_timing(&rest, reader->error) ||
                 excuse_short_slot(reader, before, after, place));
        if (works) {
            warn_of_stale_sensing(reader, &rest);
            tell_receivers(&rest, &after->situation, step);
            step->reach_ns = rest.network.reach_ns;
            step->longest_delay_ns = reach_longest_delay_ns(&rest);
        }
    }
    rest_release(&rest);
    return works;
}
