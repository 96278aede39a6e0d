#include "lib/acoustics/casts/samples.h"

static int by_depth(const void *left, const void *right) {
    const Sample *a = left, *b = right;
    return (a->depth_m > b->depth_m) - (a->depth_m < b->depth_m)
               ?: (a->fate > b->fate) - (a->fate < b->fate);
}

void sort_by_depth(Samples samples) {
    qsort(samples.items, samples.count, sizeof(Sample), by_depth);
}

bool is_shuffled(Samples samples) {
    double leap_m = samples.items[deepest_of(samples)].depth_m / 20;
    size_t turns = 0;
    for (const Sample *at = samples.items + 2; at < samples.items + samples.count; at++)
        turns += (at->depth_m - at[-1].depth_m) * (at[-1].depth_m - at[-2].depth_m) < 0 &&
                 fmin(depth_step_to(at), depth_step_to(at - 1)) > fmax(leap_m, 0.9);
    return turns >= 2 && 3 * turns > samples.count;
}

// After a descent, the next row is near the surface and begins another. A shallow one that has
// many rows at one depth is only a soak.
static bool begins_cast(Samples samples, size_t first, size_t i) {
    const Sample *at = &samples.items[i];
    if (i < first + 2 || i + 1 >= samples.count || at[-1].depth_m - at->depth_m <= 5 ||
        at->depth_m >= at[-1].depth_m / 2 || at[1].depth_m < at->depth_m)
        return false;
    ptrdiff_t last = (ptrdiff_t)i - 1;
    return at[-1].depth_m > 30 ||
           (median(samples, depth_step_to, 1, last - 8, last) > 0.02 &&
            median(samples, depth_of, 0, last - 4, last) > at[-1].depth_m / 3);
}

bool choose_cast(Samples *samples, size_t wanted, Cast *cast, Error *error) {
    size_t end = samples->count; // what follows the last row that is deep enough is no cast
    while (end && samples->items[end - 1].depth_m < 5)
        end--;
    for (size_t i = 0, first = 0; i < samples->count; i++) {
        if (!i || samples->items[i].section != samples->items[i - 1].section ||
            (i + 1 < end && begins_cast(*samples, first, i))) {
            first = i;
            cast->casts++;
        }
        *samples->items[i].fate = cast->casts == wanted + 1 ? ROW_KEPT : ROW_PASSED_OVER;
    }
    forget_dropped(samples);
    cast->index = wanted;
    return wanted < cast->casts || FAIL(error, STATUS_BAD_INPUT, "it has no cast %zu, but only %zu",
                                        wanted + 1, cast->casts);
}

size_t far_end(Samples samples, size_t deepest, int step) {
    const Sample *rows = samples.items;
    size_t shallowest = deepest, end = deepest;
    for (size_t i = deepest; i < samples.count; i += step)
        shallowest = rows[i].depth_m < rows[shallowest].depth_m ? i : shallowest;
    while (rows[end].depth_m > rows[shallowest].depth_m + surface_layer_m)
        end += step;
    while (end != shallowest && rows[end + step].depth_m < rows[end].depth_m + least_bin_m)
        end += step;
    return end;
}

Samples one_way(Samples samples, size_t top, size_t deepest) {
    Samples way = {0};
    int step = top <= deepest ? 1 : -1;
    *APPEND(way) = samples.items[top];
    for (size_t i = top + step; i != deepest + step; i += step)
        if (samples.items[i].depth_m >= way.items[way.count - 1].depth_m)
            *APPEND(way) = samples.items[i];
    return way;
}
