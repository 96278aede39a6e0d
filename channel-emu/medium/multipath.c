// Rays are slow to trace, so a moving actor has an anchor that follows it in steps, and long links
// take longer steps of range. Between steps, delays and gains follow the range alone. An anchor
// depends on its own actor's route and on nothing else, so what is remembered here never changes a
// result.
#include "channel-emu/medium/multipath.h"

#include "lib/acoustics/fading.h"
#include "lib/core/clock.h"
#include "lib/core/random.h"

enum { LEAST_BITS = 8, MOST_BITS = 16, PROBES = 4, CELLS_A_FADE = 4 };
static const double range_stride = 0.015;

typedef struct {
    Position at;
    uint32_t steps;
    uint64_t fading_key;
    bool is_moving;
} Anchor;

typedef struct Remembered {
    uint32_t pair; // 0 if it is free
    uint64_t stamp;
    Span span;
    bool has_own_loss, has_own_delay;
    Ends traced;
    uint32_t sea_changes;
    double range_m, slowness_ns_a_m;
    uint64_t link_key;
    int64_t fade_cell;
    double slow_fade, fast_fade;
    Response response;
} Remembered;

struct Multipath {
    const Scenario *scenario;
    const Sea *sea;

    Anchor *anchors;
    uint32_t sea_changes;
    int64_t cell_ns; // fading holds for this long
    Tracer tracer;
    Remembered *remembered, stray;
    unsigned bits;
};

Multipath *multipath_create(const Scenario *scenario, const Sea *sea) {
    size_t actors = scenario->actors.count;
    Multipath *multipath = NEW(Multipath);
    *multipath = (Multipath){
        scenario,
        sea,
        NEW_ARRAY(Anchor, actors),
        .tracer.ways = actors * actors / 2,
        .bits = LEAST_BITS,
        .cell_ns = to_ns(fmin(sea->fading.fast_time_s, sea->fading.slow_time_s) / CELLS_A_FADE)};
    for (size_t i = 0; i < actors; i++) {
        uint8_t key[RANDOM_KEY_BYTES];
        random_derive_key(key, scenario->seed, scenario->actors.items[i].name, STREAM_FADING);
        multipath->anchors[i] = (Anchor){scenario->actors.items[i].at};
        memcpy(&multipath->anchors[i].fading_key, key, sizeof(uint64_t));
    }
    while (multipath->bits < MOST_BITS &&
           (size_t)1 << multipath->bits < actors * actors * scenario->band.channels)
        multipath->bits++;
    multipath->remembered = NEW_ARRAY(Remembered, (1 << multipath->bits) + PROBES);
    return multipath;
}

void multipath_destroy(Multipath *multipath) {
    if (!multipath)
        return;
    tracer_release(&multipath->tracer);
    free(multipath->anchors);
    free(multipath->remembered);
    free(multipath);
}

static bool is_within(const Sea *sea, Position a, Position b, double strides) {
    const Propagation *model = sea->propagation ?: &built_in_rays;
    return fabs(a.depth_m - b.depth_m) < strides * model->depth_stride_m &&
           distance_m(a, b) < strides * model->stride_m;
}

void multipath_follow(Multipath *multipath, const Track *tracks, double time_s, bool sea_changed) {
    multipath->sea_changes += sea_changed;
    for (size_t i = 0; i < multipath->scenario->actors.count; i++) {
        Anchor *anchor = &multipath->anchors[i];
        const Leg *leg = track_leg(&tracks[i], time_s);
        Position at = leg_position(leg, time_s);
        if (leg_is_moving(leg) ? !is_within(multipath->sea, anchor->at, at, 1)
                               : anchor->is_moving || distance_m(anchor->at, at) > 0)
            *anchor = (Anchor){at, anchor->steps + 1, anchor->fading_key, leg_is_moving(leg)};
    }
}

static Ends ends_to_trace(const Multipath *multipath, Position origin, unsigned from, unsigned to) {
    const Anchor *anchors = multipath->anchors;
    const Propagation *model = multipath->sea->propagation;
    if (!model || !model->is_layered || !(anchors[from].is_moving || anchors[to].is_moving))
        return (Ends){origin, anchors[to].at};
    double range_m = round_to_share(transect_between(origin, anchors[to].at).range_m, range_stride);
    return (Ends){{0, 0, origin.depth_m}, {range_m, 0, anchors[to].at.depth_m}};
}

static Path path_over(Multipath *multipath, Ends ends, unsigned from, unsigned to) {
    return scenario_path(multipath->scenario, &multipath->tracer, multipath->sea,
                         (Placed){from, ends.source}, (Placed){to, ends.listener});
}

Path multipath_path(Multipath *multipath, unsigned from, unsigned to) {
    return path_over(multipath, ends_to_trace(multipath, multipath->anchors[from].at, from, to),
                     from, to);
}

uint64_t multipath_link_key(const Multipath *multipath, unsigned from, unsigned to) {
    return multipath->anchors[from].fading_key + multipath->anchors[to].fading_key;
}

__attribute__((noinline)) static void work_out(Multipath *multipath, Remembered *entry, Ends ends,
                                               unsigned from, unsigned to, Span span) {
    const Link *link = scenario_link(multipath->scenario, from, to);
    Path path = path_over(multipath, ends, from, to);
    entry->span = span;
    entry->traced = ends;
    entry->sea_changes = multipath->sea_changes;
    entry->has_own_loss = link && !isnan(link->loss_db);
    entry->has_own_delay = link && !isnan(link->delay_s);
    entry->range_m = path.range_m;
    // That of the gathered sound, unless it goes so far round that its length does not follow the
    // range.
    double slowest_ns_a_m = 1.05e9 / multipath->sea->sound_speed_mps;
    entry->slowness_ns_a_m = fmin((double)path.delay_ns / path.range_m, slowest_ns_a_m);
    entry->link_key = multipath_link_key(multipath, from, to);
    entry->fade_cell = NEVER_NS;
    response_find(multipath->sea, &path, span, &entry->response);
}

static Remembered *recall(Multipath *multipath, unsigned from, unsigned to, Span span) {
    uint32_t pair = 1 + (from << 16 | to);
    uint64_t stamp = 1 + (uint64_t)multipath->sea_changes + multipath->anchors[from].steps +
                     multipath->anchors[to].steps;
    uint64_t key = (uint64_t)(int64_t)span.low_hz << 32 | pair;
    Remembered *home =
                   &multipath
                        ->remembered[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - multipath->bits)],
               *entry = home;
    while (entry < home + PROBES && entry->pair &&
           (entry->pair != pair || !spans_are_equal(entry->span, span)))
        entry++;
    bool is_crowded = entry == home + PROBES;
    entry = is_crowded ? home : entry;
    if (!is_crowded && entry->stamp == stamp)
        return entry;
    Ends ends = ends_to_trace(multipath, multipath->anchors[from].at, from, to);
    if (is_crowded || !entry->pair || entry->sea_changes != multipath->sea_changes ||
        position_compare(ends.source, entry->traced.source) ||
        position_compare(ends.listener, entry->traced.listener))
        work_out(multipath, entry, ends, from, to, span);
    entry->pair = pair;
    entry->stamp = stamp;
    return entry;
}

// A measured loss is all that is known of its link.
void multipath_fade(const Multipath *multipath, Passage *passage, int64_t sent_ns) {
    Remembered *entry = passage->entry;
    const Fading *fading = &multipath->sea->fading;
    if (!fading->on || entry->has_own_loss)
        return;
    int64_t cell = sent_ns / multipath->cell_ns;
    if (cell != entry->fade_cell) {
        double time_s = 1e-9 * (double)(cell * multipath->cell_ns);
        entry->fade_cell = cell;
        entry->slow_fade = fading_slow_gain(fading, entry->link_key, time_s);
        entry->fast_fade = fading_fast_gain(fading, &entry->response, entry->link_key, time_s);
    }
    passage->slow_fade = entry->slow_fade;
    passage->fast_fade = entry->fast_fade;
}

Passage multipath_passage(Multipath *multipath, const Ends *ends, bool has_jumped, unsigned from,
                          unsigned to, Span span) {
    const Anchor *source = &multipath->anchors[from], *listener = &multipath->anchors[to];
    Remembered *entry = &multipath->stray;
    if (has_jumped && !is_within(multipath->sea, ends->source, source->at, 4))
        work_out(multipath, entry, (Ends){ends->source, listener->at}, from, to, span);
    else
        entry = recall(multipath, from, to, span);

    Passage passage = {&entry->response, 0, 1, 1, 1, entry};
    double range_m = ends ? fmax(1, distance_m(ends->source, ends->listener)) : entry->range_m;
    if (range_m != entry->range_m) {
        double nearer = entry->range_m / range_m;
        passage.gain = entry->has_own_loss ? 1 : nearer * sqrt(nearer);
        int64_t shift_ns = (int64_t)((range_m - entry->range_m) * entry->slowness_ns_a_m);
        passage.shift_ns =
            entry->has_own_delay ? 0 : later(shift_ns, 1 - passage_delays(&passage).start_ns);
    }
    return passage;
}
