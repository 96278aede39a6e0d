#include "lib/report/network.h"

#include "lib/core/clock.h"
#include "lib/core/json.h"
#include "lib/core/memory.h"
#include "lib/report/rows.h"

#include <math.h>

enum {
    PART_LIMIT = 6, // the script's steps cut the run into parts
    KEPT_HOPS = 8,  // of each node, the busiest
    TIME_BINS = 50,
    STEPS_A_DECADE = 100, // of the delays' histogram, which starts at `least_delay_s`
    DELAY_STEPS = 12 * STEPS_A_DECADE,
    EVERYONE = -1,
};
static const double least_delay_s = 1e-3;

typedef struct {
    json_int_t to, total, frames[PART_LIMIT];
} Hop;

typedef LIST(Hop) Hops;

typedef struct {
    json_int_t packets;
    double total_s, most_s;
} Arrivals;

typedef struct {
    json_t *indices; // of the nodes, by name
    Hops *hops;      // from each node
    json_int_t slots, bin_slots, part_starts[PART_LIMIT];
    size_t parts;
    bool has_relayed;
    Arrivals bins[TIME_BINS], steps[DELAY_STEPS];
} Tally;

static void cut_into_parts(Tally *tally, const json_t *script) {
    tally->parts = 1;
    for (size_t i = 0; i < json_array_size(script) && tally->parts < PART_LIMIT; i++) {
        json_int_t slot = json_integer_value(json_object_get(json_array_get(script, i), "slot"));
        if (slot > tally->part_starts[tally->parts - 1] && slot < tally->slots)
            tally->part_starts[tally->parts++] = slot;
    }
}

static Hop *hop_to(Hops *hops, json_int_t to) {
    EACH (hop, *hops)
        if (hop->to == to)
            return hop;
    Hop *hop = APPEND(*hops);
    *hop = (Hop){to};
    return hop;
}

static void add_hop(Tally *tally, json_int_t slot, const char *sender, const char *receiver) {
    const json_t *from = json_object_get(tally->indices, sender),
                 *to = json_object_get(tally->indices, receiver);
    if (!from)
        return;
    Hop *hop =
        hop_to(&tally->hops[json_integer_value(from)], to ? json_integer_value(to) : EVERYONE);
    size_t part = tally->parts - 1;
    while (slot < tally->part_starts[part])
        part--;
    hop->frames[part]++;
    hop->total++;
}

static void add_arrival(Arrivals *arrivals, double delay_s) {
    *arrivals = (Arrivals){arrivals->packets + 1, arrivals->total_s + delay_s,
                           fmax(arrivals->most_s, delay_s)};
}

static const char *const columns[] = {"slot", "kind",   "sender",  "receiver",
                                      "fate", "origin", "delay_s", NULL};

static void take_flight(void *context, char *const *fields) {
    enum { SLOT, KIND, SENDER, RECEIVER, FATE, ORIGIN, DELAY };
    Tally *tally = context;
    double slot = strtod(fields[SLOT], NULL), delay_s = strtod(fields[DELAY], NULL);
    bool is_data = strcmp(fields[KIND], "data") == 0;
    if (!(slot >= 0 && slot < (double)tally->slots))
        return;
    tally->has_relayed |= is_data && *fields[ORIGIN] && strcmp(fields[ORIGIN], fields[SENDER]) != 0;
    if (is_data && strcmp(fields[FATE], "delivered") == 0)
        add_hop(tally, (json_int_t)slot, fields[SENDER], fields[RECEIVER]);
    if (delay_s > 0 && isfinite(delay_s)) {
        double step = STEPS_A_DECADE * log10(delay_s / least_delay_s);
        add_arrival(&tally->steps[(int)fmin(fmax(step, 0), DELAY_STEPS - 1)], delay_s);
        add_arrival(&tally->bins[(json_int_t)slot / tally->bin_slots], delay_s);
    }
}

static json_t *parts_json(const Tally *tally, const json_int_t *numbers) {
    json_t *list = json_array();
    for (size_t part = 0; part < tally->parts; part++)
        json_array_append_new(list, json_integer(numbers[part]));
    return list;
}

static int busier_first(const void *one, const void *other) {
    const Hop *a = one, *b = other;
    return a->total != b->total ? (a->total < b->total ? 1 : -1) : (int)(a->to - b->to);
}

// Each is [from, to or -1 for a broadcast, the frames in each part].
static json_t *hops_json(const Tally *tally, size_t nodes, json_int_t *left_out) {
    json_t *list = json_array();
    for (size_t from = 0; from < nodes; from++) {
        Hops hops = tally->hops[from];
        if (hops.count > KEPT_HOPS) {
            qsort(hops.items, hops.count, sizeof(Hop), busier_first);
            *left_out += (json_int_t)hops.count - KEPT_HOPS;
            hops.count = KEPT_HOPS;
        }
        EACH (hop, hops)
            json_array_append_new(list, json_pack("[IIo]", (json_int_t)from, hop->to,
                                                  parts_json(tally, hop->frames)));
    }
    return list;
}

// Each that is not empty is [its index, packets, their mean delay, their longest].
static json_t *arrivals_json(const Arrivals *all, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        if (all[i].packets)
            json_array_append_new(list, json_pack("[iIff]", i, all[i].packets,
                                                  all[i].total_s / (double)all[i].packets,
                                                  all[i].most_s));
    return list;
}

static json_t *tally_json(const Tally *tally, size_t nodes) {
    json_int_t left_out = 0;
    json_t *hops = hops_json(tally, nodes, &left_out);
    return json_pack("{sb so so sI sI so so}", "has_relayed", tally->has_relayed, "part_starts",
                     parts_json(tally, tally->part_starts), "hops", hops, "hops_left_out", left_out,
                     "bin_slots", tally->bin_slots, "by_time",
                     arrivals_json(tally->bins, TIME_BINS), "by_delay",
                     arrivals_json(tally->steps, DELAY_STEPS));
}

bool network_picture_load(const char *folder, const json_t *summary, json_t **picture,
                          Error *error) {
    const json_t *field = json_object_get(summary, "field");
    size_t nodes = json_array_size(field);
    *picture = NULL;
    if (!nodes)
        return true;
    json_int_t slots = json_integer_value(json_object_get(summary, "slots"));
    Tally tally = {json_object(), NEW_ARRAY(Hops, nodes), slots,
                   later(1, (slots + TIME_BINS - 1) / TIME_BINS)};
    for (size_t i = 0; i < nodes; i++)
        json_object_set_new(tally.indices, text_at(json_array_get(field, i), "name"),
                            json_integer((json_int_t)i));
    cut_into_parts(&tally, json_object_get(json_object_get(summary, "setting"), "script"));
    if (rows_read(folder, "trace.csv", columns, take_flight, &tally, error))
        *picture = tally_json(&tally, nodes);
    for (size_t i = 0; i < nodes; i++)
        free(tally.hops[i].items);
    free(tally.hops);
    json_decref(tally.indices);
    return *picture;
}
