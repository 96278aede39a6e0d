#include "lib/acoustics/casts/cleaning.h"

#include "lib/acoustics/casts/samples.h"
#include "lib/acoustics/seawater.h"

enum { MOST_BINS = 2000 };
static const double deepest_m = 11000;

// ---- Rows that are not of the water ----

// Kongsberg's files end with invented points at some of these depths, and always at the last.
static size_t padding_of(Readings readings) {
    static const double depths_m[] = {12000, 8500, 6000, 4000, 2500, 1500,
                                      1000,  700,  500,  350,  200,  50};
    size_t count = readings.items[readings.count - 1].depth_m > 11500;
    while (count && count < COUNT(depths_m) && count < readings.count &&
           readings.items[readings.count - 1 - count].depth_m == depths_m[count])
        count++;
    return count;
}

static RowFate fate_of(const Reading *reading) {
    if (reading->depth_m < 0 || (reading->is_dry && reading->depth_m < surface_layer_m))
        return ROW_IN_AIR;
    return reading->depth_m <= deepest_m && !isnan(reading->speed_mps) ? ROW_KEPT : ROW_BAD;
}

// A cell that is not yet full of water reads almost fresh.
static void drop_air(Samples *samples) {
    double deep_salinity = samples->count ? samples->items[deepest_of(*samples)].salinity : 0;
    EACH (sample, *samples)
        if (sample->depth_m < surface_layer_m && sample->salinity < deep_salinity / 10)
            *sample->fate = ROW_IN_AIR;
    forget_dropped(samples);
}

// ---- The profile ----

static Profile bin(Samples way, Arena *arena) {
    Profile profile = {ARENA_ARRAY(arena, ProfilePoint, MOST_BINS + 2)};
    double bin_m = fmax(least_bin_m, way.items[way.count - 1].depth_m / MOST_BINS),
           top_m = -INFINITY, in_bin = 0;
    EACH (sample, way) {
        if (sample->depth_m >= top_m + bin_m) {
            top_m = sample->depth_m;
            in_bin = 0;
            profile.count++;
        }
        ProfilePoint *mean = &profile.items[profile.count - 1];
        mean->depth_m += (sample->depth_m - mean->depth_m) / ++in_bin;
        mean->speed_mps += (sample->speed_mps - mean->speed_mps) / in_bin;
    }
    return profile;
}

// With no salinity, the speed and the temperature give it well enough for absorption.
static void take_means(Samples way, Cast *cast) {
    double temperature = 0, salinity = 0, total_m = 0;
    for (size_t i = 0; i < way.count; i++) {
        const Sample *at = &way.items[i];
        double fresh_mps = sound_speed_mps(at->temperature, 0, at->depth_m),
               salt_mps = sound_speed_mps(at->temperature, 35, at->depth_m),
               weight_m = at[i + 1 < way.count].depth_m - (i ? at[-1] : *at).depth_m;
        if (isnan(at->temperature))
            continue;
        total_m += weight_m;
        temperature += weight_m * at->temperature;
        salinity += weight_m * (isnan(at->salinity)
                                    ? 35 * (at->speed_mps - fresh_mps) / (salt_mps - fresh_mps)
                                    : at->salinity);
    }
    cast->temperature = total_m ? fmax(-2, fmin(temperature / total_m, 40)) : NAN;
    cast->salinity = total_m ? fmax(0, fmin(salinity / total_m, 45)) : NAN;
}

static void make_profile(Samples samples, Cast *cast, Arena *arena) {
    size_t deepest = deepest_of(samples), before = far_end(samples, deepest, -1),
           after = far_end(samples, deepest, 1);
    double bottom_m = samples.items[deepest].depth_m;
    cast->is_ascent =
        2 * (bottom_m - samples.items[before].depth_m) < bottom_m - samples.items[after].depth_m;
    Samples way = one_way(samples, cast->is_ascent ? after : before, deepest),
            ascent = one_way(samples, after, deepest);
    EACH (sample, samples)
        *sample->fate = ROW_PASSED_OVER;
    if (!cast->is_ascent)
        mend_unflushed(&way, ascent, cast);
    EACH (sample, way)
        *sample->fate = ROW_KEPT;
    drop_spikes(&way);
    drop_failures(&way);
    cast->profile = bin(way, arena);
    take_means(way, cast);
    free(way.items);
    free(ascent.items);
}

static void count_fates(Cast *cast) {
    memset(cast->fates, 0, sizeof cast->fates);
    EACH (row, cast->read) {
        cast->fates[row->fate]++;
        if (row->fate == ROW_BAD)
            cast->deepest_bad_m = fmax(cast->deepest_bad_m, row->point.depth_m);
    }
}

bool cast_clean(Readings readings, const CastOptions *options, Cast *cast, Arena *arena,
                Error *error) {
    cast->read.items = ARENA_ARRAY(arena, CastRow, readings.count);
    Samples samples = {0};
    size_t measured = readings.count - padding_of(readings);
    size_t section = 0;
    EACH (reading, readings) {
        section += reading->begins_cast;
        CastRow *row = &cast->read.items[cast->read.count++];
        *row = (CastRow){{reading->depth_m, reading->speed_mps},
                         cast->read.count > measured ? ROW_PASSED_OVER : fate_of(reading)};
        if (row->fate == ROW_KEPT)
            *APPEND(samples) = (Sample){reading->depth_m,  reading->speed_mps, reading->temperature,
                                        reading->salinity, &row->fate,         section};
    }
    drop_air(&samples);
    count_fates(cast);
    bool is_enough = samples.count >= 2 && samples.count >= cast->fates[ROW_BAD];
    if (is_enough && !section && (cast->is_reordered = is_shuffled(samples)))
        sort_by_depth(samples);
    drop_depth_spikes(&samples);
    bool cleaned = is_enough
                       ? choose_cast(&samples, options->index, cast, error)
                       : FAIL(error, STATUS_BAD_INPUT,
                              "only %zu of its %zu rows are in water, with a depth that is "
                              "positive downward, a speed of %g to %g m/s, and nothing "
                              "flagged or impossible; give each unit in its heading",
                              samples.count, cast->rows, SLOWEST_WATER_MPS, FASTEST_WATER_MPS);
    if (cleaned)
        make_profile(samples, cast, arena);
    count_fates(cast);
    free(samples.items);
    return cleaned;
}
