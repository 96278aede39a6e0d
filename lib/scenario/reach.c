#include "lib/scenario/reach.h"

#include "lib/phy/grid.h"
#include "lib/scenario/track.h"

typedef struct {
    Position least, most;
} Box;

struct Reach {
    const Scenario *scenario;
    Track *tracks;
    Box *boxes; // around each track
    Sea sea;
    double fastest_mps;
    double noise_db[CHANNEL_LIMIT], least_noise_db;
};

static void widen(Box *box, Position at) {
    box->least = (Position){fmin(box->least.x_m, at.x_m), fmin(box->least.y_m, at.y_m),
                            fmin(box->least.depth_m, at.depth_m)};
    box->most = (Position){fmax(box->most.x_m, at.x_m), fmax(box->most.y_m, at.y_m),
                           fmax(box->most.depth_m, at.depth_m)};
}

static Box box_around(const Track *track, Position start) {
    Box box = {start, start};
    EACH (leg, *track) {
        widen(&box, leg->from);
        widen(&box, leg->to);
    }
    return box;
}

static void take_in_seas(Reach *reach) {
    const Scenario *scenario = reach->scenario;
    Sea *sea = &reach->sea;
    *sea = scenario->sea;
    reach->fastest_mps = sea->sound_speed_mps;
    EACH (step, scenario->script) {
        *sea =
            (Sea){fmin(sea->sound_speed_mps, step->sea.sound_speed_mps),
                  fmin(sea->spreading, step->sea.spreading),
                  fmin(sea->wind_mps, step->sea.wind_mps), fmin(sea->shipping, step->sea.shipping)};
        reach->fastest_mps = fmax(reach->fastest_mps, step->sea.sound_speed_mps);
    }
    reach->least_noise_db = INFINITY;
    for (unsigned k = 0; k < scenario->band.channels; k++) {
        reach->noise_db[k] = to_db(sea_noise_power(sea, channel_span(&scenario->band, k)));
        reach->least_noise_db = fmin(reach->least_noise_db, reach->noise_db[k]);
    }
}

Reach *reach_create(const Scenario *scenario, int64_t slot_ns) {
    Reach *reach = NEW(Reach);
    *reach =
        (Reach){scenario, tracks_create(scenario, slot_ns), NEW_ARRAY(Box, scenario->actors.count)};
    for (size_t i = 0; i < scenario->actors.count; i++)
        reach->boxes[i] = box_around(&reach->tracks[i], scenario->actors.items[i].at);
    take_in_seas(reach);
    return reach;
}

void reach_destroy(Reach *reach) {
    tracks_destroy(reach->tracks, reach->scenario->actors.count);
    free(reach->boxes);
    free(reach);
}

typedef struct {
    const Reach *reach;
    unsigned source, listener;
    double least_snr_db;
} Pair;

static Path path_at(const Pair *pair, const Sea *sea, double range_m) {
    return scenario_path(pair->reach->scenario, sea, pair->source, pair->listener, range_m);
}

static bool is_heard(const Pair *pair, double level_db, double range_m) {
    const Reach *reach = pair->reach;
    const Band *band = &reach->scenario->band;
    const ActorSpec *source = &reach->scenario->actors.items[pair->source];
    bool has_one_channel = source->role == ROLE__PRIMARY;
    unsigned first = has_one_channel ? source->primary.channel : 0;
    Path path = path_at(pair, &reach->sea, range_m);
    for (unsigned k = first; k < (has_one_channel ? first + 1 : band->channels); k++) {
        double margin_db = level_db - pair->least_snr_db -
                           sea_loss_db(&reach->sea, path, span_centre(channel_span(band, k)));
        // The loss only grows with frequency.
        if (margin_db >= reach->noise_db[k] || margin_db < reach->least_noise_db)
            return margin_db >= reach->noise_db[k];
    }
    return false;
}

static double farthest_heard_m(const Pair *pair, double level_db, double near_m, double far_m) {
    if (far_m == near_m || is_heard(pair, level_db, far_m))
        return far_m;
    while (far_m - near_m > 0.01) {
        double middle_m = (near_m + far_m) / 2;
        *(is_heard(pair, level_db, middle_m) ? &near_m : &far_m) = middle_m;
    }
    return far_m;
}

// Of two steady moves, the square of the range is a parabola in time.
static double nearest_m(double first_m, double middle_m, double last_m) {
    double first = first_m * first_m, last = last_m * last_m;
    double curve = 2 * (first + last) - 4 * middle_m * middle_m, slope = last - first - curve;
    bool passes_by = slope < 0 && -slope < 2 * curve;
    double ends_m = fmin(first_m, last_m);
    return passes_by ? fmin(ends_m, sqrt(fmax(0, first - slope * slope / (4 * curve)))) : ends_m;
}

static double range_m(const Leg *a, const Leg *b, double slot) {
    return distance_m(leg_position(a, slot), leg_position(b, slot));
}

static void add_meeting(const Pair *pair, const Leg *source, const Leg *listener, Delays *delays) {
    // Actors move only as a slot begins.
    double from = ceil(fmax(source->from_slot, listener->from_slot));
    double to = floor(fmin(source->to_slot, listener->to_slot));
    if (from > to)
        return;
    double first_m = range_m(source, listener, from), last_m = range_m(source, listener, to);
    double near_m = nearest_m(first_m, range_m(source, listener, (from + to) / 2), last_m);
    if (!is_heard(pair, source->level_db, near_m))
        return;
    double far_m = farthest_heard_m(pair, source->level_db, near_m, fmax(first_m, last_m));
    Sea fastest = {pair->reach->fastest_mps};
    int64_t least_ns = path_at(pair, &fastest, near_m).delay_ns;
    *delays = (Delays){true, delays->heard ? earlier(delays->least_ns, least_ns) : least_ns,
                       later(delays->most_ns, path_at(pair, &pair->reach->sea, far_m).delay_ns)};
}

Delays reach_delays(const Reach *reach, unsigned source, unsigned listener, double least_snr) {
    Pair pair = {reach, source, listener, to_db(least_snr)};
    const Track *from = &reach->tracks[source], *to = &reach->tracks[listener];
    Delays delays = {0};
    for (size_t i = 0, j = 0; i < from->count && j < to->count;) {
        add_meeting(&pair, &from->items[i], &to->items[j], &delays);
        *(from->items[i].to_slot < to->items[j].to_slot ? &i : &j) += 1;
    }
    return delays;
}

static double larger(double a, double b) {
    return a > b ? a : b;
}

int64_t reach_bound_ns(const Reach *reach, unsigned a, unsigned b) {
    const Box *p = &reach->boxes[a], *q = &reach->boxes[b];
    Position apart = {
        larger(p->most.x_m - q->least.x_m, q->most.x_m - p->least.x_m),
        larger(p->most.y_m - q->least.y_m, q->most.y_m - p->least.y_m),
        larger(p->most.depth_m - q->least.depth_m, q->most.depth_m - p->least.depth_m)};
    return scenario_path(reach->scenario, &reach->sea, a, b, distance_m(apart, (Position){0}))
        .delay_ns;
}

// A modem's sound may lie outside the band, so it counts however faint it is there.
static int64_t delay_that_matters_ns(const Scenario *scenario, const Reach *reach, unsigned from,
                                     unsigned to) {
    const Device *source = scenario->actors.items[from].device,
                 *listener = scenario->actors.items[to].device;
    if (source->sends == SENDS_NOTHING ||
        (listener->senses == SENSES_NOTHING && !listener->samples))
        return 0;
    return reach_delays(reach, from, to, source->mode ? 0 : NEGLIGIBLE_SNR).most_ns;
}

int64_t reach_longest_delay_ns(const Scenario *scenario) {
    Reach *reach = reach_create(scenario, scenario->timing.slot_ns);
    int64_t longest_ns = 0;
    for (unsigned a = 0; a < scenario->actors.count; a++)
        for (unsigned b = 0; b < a; b++)
            if (reach_bound_ns(reach, a, b) > longest_ns)
                longest_ns = later(longest_ns, later(delay_that_matters_ns(scenario, reach, a, b),
                                                     delay_that_matters_ns(scenario, reach, b, a)));
    reach_destroy(reach);
    return longest_ns + MILLISECOND_NS; // for rounding along a route
}
