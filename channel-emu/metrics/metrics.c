#include "channel-emu/metrics/metrics.h"

#include "lib/phy/grid.h"

// What follows from an entry's counts, numbered on from them.
enum {
    SLOTS = FIXED_CHANNEL_ACKS,
    SLOTS_FOR_ACKS, // none, for a broadcast
    SECONDS,
    ACTOR_SECONDS,
    FRAMES_OFF_PRIMARY,
    ACKS_LOST,
    REGRET,
    HAS_REGRET,
    SQUARE_OF_SUM,  // of the sources' delivered bits, for Jain's index
    SUM_OF_SQUARES, // times their number
    LIFETIME_S,
    HAS_GONE_FLAT,
    ZERO,
    ONE,
    TERM_COUNT,
    COUNTED, // in place of a divisor: the metric is a whole number
};

typedef struct {
    unsigned roles;
    const char *name;
    unsigned term, divisor;
    const char *within; // the object that holds it, if any
} Metric;

enum {
    PRIMARIES = 1 << ROLE__PRIMARY,
    NODES = 1 << ROLE__NODE,
    JAMMERS = 1 << ROLE__JAMMER,
    SNIFFERS = 1 << ROLE__SNIFFER,
    MODEMS = 1 << ROLE__MODEM,
    NETWORK = 1 << ROLE_COUNT, // all the nodes together
    ALL = NETWORK - 1,
    STREAMS = NETWORK << 1, // modems that carry samples
};

#define LOST(name, fate)                                                                           \
    { NODES | MODEMS, name, FRAMES_BY_FATE + (fate), COUNTED, "lost" }
#define LOST_ACKS(name, fate)                                                                      \
    { NODES, name, ACKS_LOST_BY_FATE + (fate), COUNTED, "lost_acks" }

#define DROPPED(name, event)                                                                       \
    { NODES | NETWORK, name, PACKETS_BY_EVENT + (event), COUNTED, "dropped" }

static const Metric table[] = {
    {NETWORK, "offered", PACKETS_BY_EVENT + PACKET_EVENT__MADE, COUNTED},
    {NETWORK, "delivered", PACKETS_DELIVERED, COUNTED},
    {NETWORK, "delivery_ratio", PACKETS_DELIVERED, PACKETS_BY_EVENT + PACKET_EVENT__MADE},
    {NETWORK, "delay_s", PACKET_DELAY_S, PACKETS_DELIVERED},
    {NETWORK, "throughput_bps", PACKET_BITS, SECONDS},
    {NETWORK, "energy_per_bit_j", ENERGY_J, PACKET_BITS},
    {NETWORK, "fairness", SQUARE_OF_SUM, SUM_OF_SQUARES},
    {NETWORK, "lifetime_s", LIFETIME_S, HAS_GONE_FLAT},

    {PRIMARIES, "occupancy", EMITTING_S, ACTOR_SECONDS},

    {NODES, "throughput", ACKS, SLOTS_FOR_ACKS},
    {NODES, "jam_probability", JAMMED_OFF_PRIMARY, FRAMES_OFF_PRIMARY},
    {NODES, "collision_rate", FRAMES_ON_PRIMARY, SLOTS},
    {NODES, "capacity_share", ACKS_BY_CAPACITY, SLOTS_FOR_ACKS},
    {NODES, "goodput_bps", PAYLOAD_BITS, SECONDS},
    {NODES, "latency_s", PAYLOAD_LATENCY_S, PAYLOADS},
    {NODES, "message_slots", MESSAGE_SLOTS, MESSAGES},
    {NODES, "regret", REGRET, HAS_REGRET},
    {NODES | MODEMS, "acked", ACKS, COUNTED},
    {MODEMS, "timeouts", TIMEOUTS, COUNTED},
    {NODES | MODEMS, "sent", FRAMES_SENT, COUNTED},
    {NODES | MODEMS, "delivered", FRAMES_BY_FATE + FATE_DELIVERED, COUNTED},
    {NODES | MODEMS, "received", FRAMES_RECEIVED, COUNTED},
    LOST("jammer", FATE_JAMMER),
    LOST("primary", FATE_PRIMARY),
    LOST("collision", FATE_COLLISION),
    LOST("noise", FATE_NOISE),
    LOST("echo", FATE_ECHO),
    LOST("fading", FATE_FADING),
    LOST("doppler", FATE_DOPPLER),
    LOST("link", FATE_LINK),
    LOST("half_duplex", FATE_HALF_DUPLEX),
    LOST("not_listening", FATE_NOT_LISTENING),
    LOST("unfinished", FATE_UNFINISHED),
    {NODES, "ack", ACKS_LOST, COUNTED, "lost"},
    LOST_ACKS("jammer", FATE_JAMMER),
    LOST_ACKS("primary", FATE_PRIMARY),
    LOST_ACKS("collision", FATE_COLLISION),
    LOST_ACKS("noise", FATE_NOISE),
    LOST_ACKS("echo", FATE_ECHO),
    LOST_ACKS("fading", FATE_FADING),
    LOST_ACKS("doppler", FATE_DOPPLER),
    LOST_ACKS("link", FATE_LINK),
    LOST_ACKS("half_duplex", FATE_HALF_DUPLEX),
    LOST_ACKS("not_listening", FATE_NOT_LISTENING),
    LOST_ACKS("late", FATE_LATE),
    DROPPED("queue", PACKET_EVENT__QUEUE_FULL),
    DROPPED("retries", PACKET_EVENT__OUT_OF_RETRIES),
    DROPPED("hops", PACKET_EVENT__OUT_OF_HOPS),
    {NODES, "delivery_ratio", PACKETS_DELIVERED, PACKETS_BY_EVENT + PACKET_EVENT__MADE},
    {NODES | MODEMS, "energy_j", ENERGY_J, ONE},
    {NODES | MODEMS, "forgeries_heard", FORGERIES_HEARD, COUNTED},
    {NODES | MODEMS, "forgeries_accepted", FORGERIES_ACCEPTED, COUNTED},

    {STREAMS, "sent_s", SOUND_SENT_S, ONE, "audio"},
    {STREAMS, "gaps", GAPS, COUNTED, "audio"},
    {STREAMS, "gap_s", GAP_S, ONE, "audio"},
    {STREAMS, "overruns", OVERRUNS, COUNTED, "audio"},
    {STREAMS, "overrun_s", OVERRUN_S, ONE, "audio"},
    {STREAMS, "clipped_s", CLIPPED_S, ONE, "audio"},

    {JAMMERS, "emissions", EMISSIONS, COUNTED},
    {JAMMERS, "airtime_share", EMITTING_S, ACTOR_SECONDS},
    {JAMMERS, "energy_j", ENERGY_J, ONE},
    {JAMMERS, "frames_destroyed", FRAMES_DESTROYED, COUNTED},
    {JAMMERS, "energy_per_frame_j", ENERGY_J, FRAMES_DESTROYED},

    {SNIFFERS, "detection_rate", DETECTIONS, JAMMED_WINDOWS},
    {SNIFFERS, "false_alarm_rate", FALSE_ALARMS, OTHER_WINDOWS},
    {SNIFFERS, "jammed_windows", JAMMED_WINDOWS, COUNTED},
    {SNIFFERS, "other_windows", OTHER_WINDOWS, COUNTED},
    {SNIFFERS, "bursts", BURSTS, COUNTED},
    {SNIFFERS, "bursts_caught", BURSTS_CAUGHT, COUNTED},

    {ALL, "late", LATE_COMMANDS, COUNTED},
    {ALL, "absent_slots", ZERO, COUNTED}, // the summary adds them
};

json_t *number_or_null(double value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.*g", SUMMARY_DIGITS, value);
    return isfinite(value) ? json_real(strtod(digits, NULL)) : json_null();
}

// Adds up the counts of an entry's actors, which begin at `first`, and gives how many there are.
static unsigned sum_counts(const Scenario *scenario, const Tally *tally, unsigned first,
                           double *terms) {
    unsigned actors = 0;
    for (unsigned i = first;
         i < scenario->actors.count && scenario->actors.items[i].first_of_entry == first;
         i++, actors++)
        for (unsigned counter = 0; counter < FIXED_CHANNEL_ACKS; counter++)
            terms[counter] += tally->counts[i * tally->counters + counter];
    return actors;
}

static void find_terms(const Scenario *scenario, const Tally *tally, unsigned first, double slots,
                       double *terms) {
    const ActorSpec *spec = &scenario->actors.items[first];
    bool is_node = spec->role == ROLE__NODE;
    unsigned actors = sum_counts(scenario, tally, first, terms);
    terms[SLOTS] = slots;
    terms[SLOTS_FOR_ACKS] = is_node && spec->node.peer == EVERY_NODE ? 0 : slots;
    terms[SECONDS] = slots * to_seconds(scenario->timing.slot_ns);
    terms[ACTOR_SECONDS] = terms[SECONDS] * actors;
    terms[FRAMES_OFF_PRIMARY] = terms[FRAMES_SENT] - terms[FRAMES_ON_PRIMARY];
    for (Fate fate = 0; fate < FATE_COUNT; fate++)
        terms[ACKS_LOST] += terms[ACKS_LOST_BY_FATE + fate];
    double best_fixed = 0;
    for (size_t counter = FIXED_CHANNEL_ACKS; counter < tally->counters; counter++)
        best_fixed = fmax(best_fixed, tally->counts[first * tally->counters + counter]);
    terms[REGRET] = round(100 * (best_fixed - terms[ACKS])) / 100 + 0.0; // and never -0
    terms[HAS_REGRET] = is_node && spec->node.has_regret;
    terms[ONE] = 1;
}

static json_t *metric_value(const Metric *metric, const double *terms) {
    if (metric->divisor == COUNTED)
        return json_integer((json_int_t)terms[metric->term]);
    double divisor = terms[metric->divisor];
    return divisor > 0 ? number_or_null(terms[metric->term] / divisor) : json_null();
}

static json_t *entry_metrics(unsigned roles, const double *terms) {
    json_t *entry = json_object();
    for (const Metric *metric = table; metric < table + COUNT(table); metric++) {
        if (!(metric->roles & roles))
            continue;
        if (metric->within && !json_object_get(entry, metric->within))
            json_object_set_new(entry, metric->within, json_object());
        json_object_set_new(metric->within ? json_object_get(entry, metric->within) : entry,
                            metric->name, metric_value(metric, terms));
    }
    return entry;
}

static json_t *network_metrics(const Scoreboard *board, const Tally *tally, double slots) {
    const Scenario *scenario = board->scenario;
    const Timing *timing = &scenario->timing;
    double terms[TERM_COUNT] = {[SECONDS] = slots * to_seconds(timing->slot_ns)}, sources = 0;
    for (unsigned i = 0; i < scenario->actors.count; i++) {
        const double *counts = &tally->counts[i * tally->counters];
        if (scenario->actors.items[i].role != ROLE__NODE)
            continue;
        for (unsigned counter = 0; counter < FIXED_CHANNEL_ACKS; counter++)
            terms[counter] += counts[counter];
        sources += counts[PACKETS_BY_EVENT + PACKET_EVENT__MADE] > 0;
        terms[SUM_OF_SQUARES] += counts[PACKET_BITS] * counts[PACKET_BITS];
    }
    terms[SQUARE_OF_SUM] = terms[PACKET_BITS] * terms[PACKET_BITS];
    terms[SUM_OF_SQUARES] *= sources;
    terms[HAS_GONE_FLAT] = board->first_flat_ns < slot_start_ns(timing, tally->to_slot);
    terms[LIFETIME_S] = to_seconds(board->first_flat_ns - slot_start_ns(timing, 0));
    return entry_metrics(NETWORK, terms);
}

json_t *metrics_of(const Scoreboard *board, const Tally *tally, int64_t slots_done) {
    const Scenario *scenario = board->scenario;
    json_t *metrics = json_pack("{s:i,s:i}", "transmissions", 0, "receptions", 0);
    for (Role role = ROLE__PRIMARY; role <= ROLE__MODEM; role++)
        json_object_set_new(metrics, role_section(role), json_object());

    double slots = (double)later(0, earlier(tally->to_slot, slots_done) - tally->from_slot);
    double sent = 0, received = 0;
    for (unsigned i = 0; i < scenario->actors.count; i++) {
        const ActorSpec *spec = &scenario->actors.items[i];
        if (spec->first_of_entry != i)
            continue;
        double terms[TERM_COUNT] = {0};
        find_terms(scenario, tally, i, slots, terms);
        json_object_set_new(
            json_object_get(metrics, role_section(spec->role)), spec->entry,
            entry_metrics(1 << spec->role | spec->device->streams * STREAMS, terms));
        sent += spec->role == ROLE__NODE ? terms[FRAMES_SENT] : 0;
        received += spec->role == ROLE__NODE ? terms[FRAMES_RECEIVED] : 0;
    }
    json_object_set_new(metrics, "transmissions", json_integer((json_int_t)sent));
    json_object_set_new(metrics, "receptions", json_integer((json_int_t)received));
    json_object_set_new(metrics, "network", network_metrics(board, tally, slots));
    return metrics;
}

json_t *metric_at(json_t *metrics, const char *path) {
    json_t *value = metrics;
    for (size_t length; value && *path; path += length + (path[length] == '.')) {
        length = strcspn(path, ".");
        value = json_object_getn(value, path, length);
    }
    return json_is_number(value) || json_is_null(value) ? value : NULL;
}
