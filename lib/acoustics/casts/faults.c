#include "lib/acoustics/casts/samples.h"
#include "lib/acoustics/seawater.h"

enum { LEAST_JUDGED_ROWS = 5 };

void drop_depth_spikes(Samples *samples) {
    enum { REACH = 5 };
    for (ptrdiff_t i = 1; i + 1 < (ptrdiff_t)samples->count; i++) {
        double before_m = median(*samples, depth_of, 0, i - REACH, i - 1),
               after_m = median(*samples, depth_of, 0, i + 1, i + REACH),
               depth_m = samples->items[i].depth_m;
        double off_m = fmax(depth_m - fmax(before_m, after_m), fmin(before_m, after_m) - depth_m);
        if (off_m > 5 && off_m > 10 * median(*samples, depth_step_to, 1, i - REACH, i + REACH))
            *samples->items[i].fate = ROW_BAD;
    }
    forget_dropped(samples);
}

// A spike stands out from a running median by more than the profile's own steps explain. Rows that
// are far apart may differ by more, and so may the first and the last.
static bool is_spike(Samples way, ptrdiff_t i, ptrdiff_t reach) {
    const double least_mps = 2, steepest_mps_per_m = 0.4, least_at_end_mps = 10;
    const Sample *at = &way.items[i], *first = way.items, *last = first + way.count - 1;
    double off_mps = at->speed_mps - median(way, speed_of, 0, i - reach, i + reach),
           apart_m =
               fmax(at > first ? depth_step_to(at) : 0, at < last ? depth_step_to(at + 1) : 0);
    if (fabs(off_mps) <= fmax(least_mps, steepest_mps_per_m * apart_m) ||
        fabs(off_mps) <=
            (3 + (double)reach / 2) * median(way, speed_step_to, 1, i - 2 * reach, i + 2 * reach))
        return false;
    // Near an end the window is lopsided, and a thermocline would stand out from it.
    if (at == first || at == last)
        return apart_m <= surface_layer_m && fabs(off_mps) > least_at_end_mps &&
               speed_step_to(at == first ? at + 2 : at - 1) < least_mps;
    const Sample *end = at - first < reach ? first : last - at < reach ? last : NULL;
    return !end || (at->speed_mps - end->speed_mps) * off_mps > 0;
}

void drop_spikes(Samples *way) {
    const double window_m = 1.5;
    double span_m = way->items[way->count - 1].depth_m - way->items->depth_m;
    ptrdiff_t reach = (ptrdiff_t)fmax(3, fmin(MOST_REACH, window_m * (double)way->count / span_m));
    for (size_t i = 0; way->count >= LEAST_JUDGED_ROWS && i < way->count; i++)
        if (is_spike(*way, (ptrdiff_t)i, reach))
            *way->items[i].fate = ROW_BAD;
    forget_dropped(way);
}

// Water is never much lighter than that above it. With no salinity, more is allowed for.
static void mark_inversions(Samples way) {
    double densest = -INFINITY;
    EACH (at, way) {
        double density = density_kg_m3(at->temperature, isnan(at->salinity) ? 35 : at->salinity);
        if (at->depth_m > 5 && density < densest - (isnan(at->salinity) ? 2.5 : 1.5))
            *at->fate = ROW_BAD;
        else if (*at->fate == ROW_KEPT)
            densest = at->depth_m > 5 ? fmax(densest, density) : density;
    }
}

// Nor does deep water leap from one of an instrument's rows to the next.
static void mark_leaps(Samples way) {
    if (way.count <= 50 || way.items[way.count - 1].depth_m > 1.5 * (double)way.count)
        return;
    for (const Sample *last = way.items, *at = last + 1; at < way.items + way.count; at++) {
        double most_mps = (at->depth_m < 100 ? 10 : 4) + 0.03 * (at->depth_m - last->depth_m) +
                          depth_step_to(at) / 2;
        if (at->depth_m > 50 && fabs(at->speed_mps - last->speed_mps) > most_mps)
            *at->fate = ROW_BAD;
        else
            last = at;
    }
}

void drop_failures(Samples *way) {
    double reached_m = way->items[way->count - 1].depth_m;
    if (way->count < LEAST_JUDGED_ROWS)
        return;
    mark_leaps(*way);
    mark_inversions(*way);
    forget_dropped(way);
    ptrdiff_t last = (ptrdiff_t)way->count - 1;
    if (way->items[last].depth_m == reached_m || last < 4 * MOST_REACH || reached_m < 100)
        return;
    double settled_mps = median(*way, speed_of, 0, last - MOST_REACH, last);
    for (; fabs(way->items[way->count - 1].speed_mps - settled_mps) > 1; way->count--)
        *way->items[way->count - 1].fate = ROW_BAD;
}

void mend_unflushed(Samples *descent, Samples ascent, Cast *cast) {
    const double within_m = 10, alike = 0.5, too_fresh = 2;
    size_t count = 0;
    double salinity = ascent.items->salinity;
    while (count < descent->count && descent->items[count].salinity < salinity - alike)
        count++;
    if (!count || count == descent->count || descent->items[count].depth_m > within_m ||
        descent->items->salinity > salinity - too_fresh ||
        ascent.items->depth_m >= descent->items[count].depth_m)
        return;
    double flushed_m = descent->items[count].depth_m;
    Samples mended = {0};
    EACH (sample, ascent)
        if (sample->depth_m < flushed_m)
            *APPEND(mended) = *sample;
    bool is_mixed = true;
    EACH (sample, mended)
        is_mixed &= fabs(sample->salinity - descent->items[count].salinity) <= 2 * alike;
    for (size_t i = 0; is_mixed && i < descent->count; i++) {
        if (i < count)
            *descent->items[i].fate = ROW_BAD;
        else
            *APPEND(mended) = descent->items[i];
    }
    free(is_mixed ? descent->items : mended.items);
    *descent = is_mixed ? mended : *descent;
    cast->unflushed_m = is_mixed ? flushed_m : 0;
}
