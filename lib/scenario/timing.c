// Derives the parts of the slot, and the warm-up, that a scenario leaves out.
#include "lib/scenario/reading.h"

#include "lib/core/clock.h"
#include "lib/phy/frame.h"
#include "lib/phy/grid.h"
#include "lib/scenario/reach.h"

enum { WARMUP_SLOTS_A_CHANNEL = 200 };
static const int64_t longest_run_ns = INT64_MAX / 4;

static int64_t whole_milliseconds(int64_t ns) {
    return (ns + MILLISECOND_NS - 1) / MILLISECOND_NS * MILLISECOND_NS;
}

// Sniffers, modems and nodes that nobody addresses only listen in, and must not shape the slot.
static bool takes_part(const ActorSpec *actor, bool any_broadcast) {
    if (actor->role == ROLE__NODE)
        return actor->node.peer != NO_PEER || actor->node.senders || any_broadcast;
    return actor->role == ROLE__PRIMARY || actor->role == ROLE__JAMMER;
}

// Long enough that nothing of one slot is still arriving when the next one's sensing begins.
static int64_t derive_guard_ns(const Scenario *scenario, const Reach *reach) {
    const ActorSpec *actors = scenario->actors.items;
    bool any_broadcast = false;
    EACH (actor, scenario->actors)
        any_broadcast |= actor->role == ROLE__NODE && actor->node.peer == EVERY_NODE;
    int64_t guard_ns = 0;
    for (unsigned i = 0; i < scenario->actors.count; i++)
        for (unsigned j = 0; j < i && takes_part(&actors[i], any_broadcast); j++)
            if (takes_part(&actors[j], any_broadcast) &&
                (actors[i].role != ROLE__PRIMARY || actors[j].role != ROLE__PRIMARY))
                guard_ns = later(guard_ns, reach_delay_ns(reach, i, j));
    return whole_milliseconds(guard_ns);
}

// From the start of the data until the last listener has a broadcast.
static int64_t broadcast_ns(const Scenario *scenario, const Reach *reach, unsigned sender) {
    const NodeSpec *node = &scenario->actors.items[sender].node;
    int64_t delay_ns = 0;
    for (unsigned i = 0; i < scenario->actors.count; i++)
        if (scenario->actors.items[i].role == ROLE__NODE)
            delay_ns = later(delay_ns, reach_delay_ns(reach, sender, i));
    return frame_airtime_ns(node->payload_bytes, node->bit_rate) + delay_ns;
}

// From the start of the data until a node has the frames of all that send to it.
static int64_t frames_in_ns(const Scenario *scenario, const Reach *reach, unsigned receiver) {
    int64_t latest_ns = 0;
    for (unsigned i = 0; i < scenario->actors.count; i++) {
        const ActorSpec *actor = &scenario->actors.items[i];
        if (actor->role == ROLE__NODE && actor->node.peer == (int)receiver)
            latest_ns =
                later(latest_ns, frame_airtime_ns(actor->node.payload_bytes, actor->node.bit_rate) +
                                     reach_delay_ns(reach, i, receiver));
    }
    return latest_ns;
}

// From the start of the data until all that send to this node have their Acks. It can decode a
// frame on each channel at once, but sends its Acks in turn.
static int64_t exchange_ns(const Scenario *scenario, const Reach *reach, unsigned receiver,
                           int64_t most_acks) {
    int64_t ack_ns = 0, delay_ns = 0;
    for (unsigned i = 0; i < scenario->actors.count; i++) {
        const ActorSpec *sender = &scenario->actors.items[i];
        if (sender->role == ROLE__NODE && sender->node.peer == (int)receiver) {
            ack_ns = later(ack_ns, frame_airtime_ns(0, sender->node.bit_rate));
            delay_ns = later(delay_ns, reach_delay_ns(reach, receiver, i));
        }
    }
    int64_t acks = earlier(most_acks, scenario->actors.items[receiver].node.senders);
    return frames_in_ns(scenario, reach, receiver) + TURNAROUND_NS + acks * ack_ns + delay_ns;
}

static int64_t traffic_ns(const Scenario *scenario, const Reach *reach, int64_t most_acks) {
    int64_t longest_ns = 0;
    for (unsigned i = 0; i < scenario->actors.count; i++) {
        const ActorSpec *actor = &scenario->actors.items[i];
        if (actor->role == ROLE__NODE && actor->node.peer == EVERY_NODE)
            longest_ns = later(longest_ns, broadcast_ns(scenario, reach, i));
        if (actor->role == ROLE__NODE && actor->node.senders)
            longest_ns = later(longest_ns, exchange_ns(scenario, reach, i, most_acks));
    }
    return longest_ns;
}

static void resolve_duration(Reader *reader, Tree *map, const char *key, int64_t ns) {
    resolve(reader, map, key, arena_format(&reader->scenario->memory, "%.15g s", to_seconds(ns)));
}

static bool derive_slot(Reader *reader, const Reach *reach) {
    Scenario *scenario = reader->scenario;
    Timing *timing = &scenario->timing;
    Tree *keys = tree_get(scenario->resolved, "timing");
    if (timing->guard_ns == UNSET) {
        timing->guard_ns = derive_guard_ns(scenario, reach);
        resolve_duration(reader, keys, "guard", timing->guard_ns);
    }
    int64_t lead_ns = timing->guard_ns + timing->sense_ns;
    if (timing->slot_ns == UNSET) {
        int64_t needed_ns = traffic_ns(scenario, reach, scenario->band.channels);
        // With no traffic, jammers and sniffers still need time to act in.
        timing->slot_ns = whole_milliseconds(lead_ns + (needed_ns ? needed_ns + 1 : SECOND_NS));
        resolve_duration(reader, keys, "slot", timing->slot_ns);
    }
    int64_t needed_ns = later(traffic_ns(scenario, reach, 1), MILLISECOND_NS);
    return timing->slot_ns >= lead_ns + needed_ns ||
           BLAME(tree_get(keys, "slot"), reader->error,
                 "%g s is too short for its frame; it needs %g s: %g s of guard, %g s of sensing, "
                 "and %g s for the frame and any Ack to cross the water",
                 to_seconds(timing->slot_ns), to_seconds(whole_milliseconds(lead_ns + needed_ns)),
                 to_seconds(timing->guard_ns), to_seconds(timing->sense_ns), to_seconds(needed_ns));
}

// Those that the sniffer cannot hear must not delay its window.
static int64_t window_offset_ns(const Scenario *scenario, const Reach *reach, unsigned sniffer) {
    const ActorSpec *actors = scenario->actors.items;
    Span lowest = channel_span(&scenario->band, 0);
    double noise_db = to_db(sea_noise_power(&scenario->sea, lowest));
    int64_t delay_ns = 0;
    for (unsigned i = 0; i < scenario->actors.count; i++) {
        const ActorSpec *actor = &actors[i];
        if (actor->role != ROLE__JAMMER &&
            (actor->role != ROLE__NODE || actor->node.peer == NO_PEER))
            continue;
        Path path = scenario_path(scenario, &scenario->sea, i, sniffer,
                                  distance_m(actor->at, actors[sniffer].at));
        if (actor->level_db - sea_loss_db(&scenario->sea, path, span_centre(lowest)) > noise_db)
            delay_ns = later(delay_ns, reach_delay_ns(reach, i, sniffer));
    }
    return scenario->timing.guard_ns + scenario->timing.sense_ns + delay_ns;
}

static void derive_offsets(Scenario *scenario, const Reach *reach) {
    for (unsigned i = 0; i < scenario->actors.count; i++) {
        ActorSpec *actor = &scenario->actors.items[i];
        if (actor->role == ROLE__SNIFFER)
            actor->sniffer.window_offset_ns = window_offset_ns(scenario, reach, i);
        if (actor->role == ROLE__NODE && actor->node.senders > 1)
            actor->node.ack_offset_ns = scenario->timing.guard_ns + scenario->timing.sense_ns +
                                        frames_in_ns(scenario, reach, i);
    }
    EACH (step, scenario->script) {
        EACH (change, step->changes) {
            const ActorSpec *actor = &scenario->actors.items[change->actor];
            if (actor->role == ROLE__SNIFFER)
                change->spec.sniffer.window_offset_ns = actor->sniffer.window_offset_ns;
            if (actor->role == ROLE__NODE)
                change->spec.node.ack_offset_ns = actor->node.ack_offset_ns;
        }
    }
}

static void derive_warmup(Reader *reader) {
    Scenario *scenario = reader->scenario;
    scenario->timing.warmup = 0;
    EACH (actor, scenario->actors)
        if (actor->role == ROLE__PRIMARY)
            scenario->timing.warmup = WARMUP_SLOTS_A_CHANNEL * scenario->band.channels;
    resolve(reader, scenario->resolved, "warmup",
            arena_format(&scenario->memory, "%ld", (long)scenario->timing.warmup));
}

bool derive_timing(Reader *reader) {
    Scenario *scenario = reader->scenario;
    Timing *timing = &scenario->timing;
    Reach *reach = reach_create(scenario);
    scenario->longest_delay_ns = reach_bound_ns(reach);
    bool derived = derive_slot(reader, reach);
    derive_offsets(scenario, reach);
    reach_destroy(reach);
    if (!derived)
        return false;

    if (timing->warmup == UNSET)
        derive_warmup(reader);
    int64_t most_slots = longest_run_ns / timing->slot_ns - timing->warmup;
    if (scenario->endless)
        timing->slots = later(1, earlier(timing->slots, most_slots));
    return timing->slots <= most_slots ||
           BLAME(tree_get(scenario->resolved, "slots"), reader->error,
                 "the run would pass the limit of 73 years of virtual time");
}
