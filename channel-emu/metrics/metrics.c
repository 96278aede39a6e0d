#include "channel-emu/metrics/metrics.h"

#include "lib/core/clock.h"

typedef struct {
    const double *counts; // of one entry: of all its actors together
    double slots, seconds;
    unsigned actors;
} Totals;

json_t *number_or_null(double value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.*g", SUMMARY_DIGITS, value);
    return isfinite(value) ? json_real(strtod(digits, NULL)) : json_null();
}

static void put_ratio(json_t *object, const char *key, double part, double whole) {
    json_object_set_new(object, key, whole > 0 ? number_or_null(part / whole) : json_null());
}

static void put_count(json_t *object, const char *key, double count) {
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static json_t *put_traffic(json_t *object, const double *counts) {
    put_count(object, "sent", counts[FRAMES_SENT]);
    put_count(object, "delivered", counts[FRAMES_BY_FATE + FATE_DELIVERED]);
    put_count(object, "received", counts[FRAMES_RECEIVED]);
    json_t *lost = json_object();
    for (Fate fate = FATE_DELIVERED + 1; fate <= FATE_UNFINISHED; fate++)
        put_count(lost, fate_name(fate), counts[FRAMES_BY_FATE + fate]);
    json_object_set_new(object, "lost", lost);
    return lost;
}

// Gives their total.
static double put_lost_acks(json_t *node, const double *counts) {
    json_t *lost = json_object();
    double total = 0;
    for (Fate fate = FATE_DELIVERED + 1; fate < FATE_COUNT; fate++) {
        total += counts[ACKS_LOST_BY_FATE + fate];
        if (fate != FATE_UNFINISHED)
            put_count(lost, fate_name(fate), counts[ACKS_LOST_BY_FATE + fate]);
    }
    json_object_set_new(node, "lost_acks", lost);
    return total;
}

static void put_node(json_t *node, const Totals *totals, unsigned channels, const NodeSpec *spec) {
    const double *counts = totals->counts;
    double slots_for_acks = spec->peer == EVERY_NODE ? 0 : totals->slots;
    put_ratio(node, "throughput", counts[ACKS], slots_for_acks);
    put_ratio(node, "jam_probability", counts[JAMMED_OFF_PRIMARY],
              counts[FRAMES_SENT] - counts[FRAMES_ON_PRIMARY]);
    put_ratio(node, "collision_rate", counts[FRAMES_ON_PRIMARY], totals->slots);
    put_ratio(node, "capacity_share", counts[ACKS_BY_CAPACITY], slots_for_acks);
    put_ratio(node, "goodput_bps", counts[PAYLOAD_BITS], totals->seconds);
    put_ratio(node, "latency_s", counts[PAYLOAD_LATENCY_S], counts[PAYLOADS]);
    put_ratio(node, "message_slots", counts[MESSAGE_SLOTS], counts[MESSAGES]);
    double best_fixed = 0;
    for (unsigned k = 0; k < channels; k++)
        best_fixed = fmax(best_fixed, counts[FIXED_CHANNEL_ACKS + k]);
    put_ratio(node, "regret", round(100 * (best_fixed - counts[ACKS])) / 100 + 0.0,
              has_regret(spec));
    put_count(node, "acked", counts[ACKS]);
    json_t *lost = put_traffic(node, counts);
    put_count(lost, "ack", put_lost_acks(node, counts));
    put_count(node, "forgeries_heard", counts[FORGERIES_HEARD]);
    put_count(node, "forgeries_accepted", counts[FORGERIES_ACCEPTED]);
}

static json_t *entry_metrics(const Scenario *scenario, const ActorSpec *spec,
                             const Totals *totals) {
    const double *counts = totals->counts;
    json_t *object = json_object();
    switch (spec->role) {
    case ROLE__PRIMARY:
        put_ratio(object, "occupancy", counts[EMITTING_S], totals->seconds * totals->actors);
        break;
    case ROLE__NODE:
        put_node(object, totals, scenario->band.channels, &spec->node);
        break;
    case ROLE__JAMMER:
        put_count(object, "emissions", counts[EMISSIONS]);
        put_ratio(object, "airtime_share", counts[EMITTING_S], totals->seconds * totals->actors);
        put_ratio(object, "energy_j", counts[ENERGY_J], 1);
        put_count(object, "frames_destroyed", counts[FRAMES_DESTROYED]);
        put_ratio(object, "energy_per_frame_j", counts[ENERGY_J], counts[FRAMES_DESTROYED]);
        break;
    case ROLE__SNIFFER:
        put_ratio(object, "detection_rate", counts[DETECTIONS], counts[JAMMED_WINDOWS]);
        put_ratio(object, "false_alarm_rate", counts[FALSE_ALARMS], counts[OTHER_WINDOWS]);
        put_count(object, "jammed_windows", counts[JAMMED_WINDOWS]);
        put_count(object, "other_windows", counts[OTHER_WINDOWS]);
        put_count(object, "bursts", counts[BURSTS]);
        put_count(object, "bursts_caught", counts[BURSTS_CAUGHT]);
        break;
    default:
        put_traffic(object, counts);
    }
    put_count(object, "late", counts[LATE_COMMANDS]);
    put_count(object, "absent_slots", 0);
    return object;
}

json_t *metrics_of(const Scenario *scenario, const Tally *tally, int64_t slots_done) {
    json_t *metrics = json_pack("{s:i,s:i}", "transmissions", 0, "receptions", 0);
    for (Role role = ROLE__PRIMARY; role <= ROLE__MODEM; role++)
        json_object_set_new(metrics, role_section(role), json_object());

    double slots = (double)later(0, earlier(tally->to_slot, slots_done) - tally->from_slot);
    double sent = 0, received = 0, counts[FIXED_CHANNEL_ACKS + CHANNEL_LIMIT];
    const ActorSpec *actors = scenario->actors.items;
    for (size_t first = 0, i = 0; first < scenario->actors.count; first = i) {
        memset(counts, 0, sizeof counts);
        for (; i < scenario->actors.count && actors[i].first_of_entry == first; i++)
            for (size_t counter = 0; counter < tally->counters; counter++)
                counts[counter] += tally->counts[i * tally->counters + counter];
        Totals totals = {counts, slots, slots * to_seconds(scenario->timing.slot_ns), i - first};
        const ActorSpec *spec = &actors[first];
        json_object_set_new(json_object_get(metrics, role_section(spec->role)), spec->entry,
                            entry_metrics(scenario, spec, &totals));
        sent += spec->role == ROLE__NODE ? counts[FRAMES_SENT] : 0;
        received += spec->role == ROLE__NODE ? counts[FRAMES_RECEIVED] : 0;
    }
    put_count(metrics, "transmissions", sent);
    put_count(metrics, "receptions", received);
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
