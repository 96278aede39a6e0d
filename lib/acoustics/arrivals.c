#include "lib/acoustics/arrivals.h"

#include <math.h>

static const double nominal_mps = 1500;

typedef struct {
    size_t index;
    double off_m; // from it to the value
    bool within;  // the value lies between the ticks, or within a metre of them
} Nearest;

static Nearest nearest(Ticks ticks, double value) {
    Nearest found = {0, INFINITY};
    double least = INFINITY, most = -INFINITY;
    EACH (tick, ticks) {
        if (fabs(value - *tick) < fabs(found.off_m))
            found = (Nearest){tick - ticks.items, value - *tick};
        least = fmin(least, *tick);
        most = fmax(most, *tick);
    }
    found.within = value >= least - 1 && value <= most + 1;
    return found;
}

typedef struct {
    Nearest source, receiver, range;
    bool within, reversed;
} Match;

static Match match_one_way(const Arrivals *arrivals, double source_m, double receiver_m,
                           double range_m) {
    Match match = {nearest(arrivals->source_depths_m, source_m),
                   .range = nearest(arrivals->ranges_m, range_m)};
    Ticks depths = arrivals->receiver_depths_m;
    match.receiver = nearest(
        arrivals->is_paired ? (Ticks){depths.items + match.range.index, 1} : depths, receiver_m);
    match.within = match.source.within && match.receiver.within && match.range.within;
    return match;
}

// A path is the same both ways, so either end may be the file's source.
static Match best_match(const Arrivals *arrivals, Transect transect) {
    Match forth =
        match_one_way(arrivals, transect.from_depth_m, transect.to_depth_m, transect.range_m);
    Match back =
        match_one_way(arrivals, transect.to_depth_m, transect.from_depth_m, transect.range_m);
    back.reversed = true;
    bool back_is_nearer = fabs(back.source.off_m) + fabs(back.receiver.off_m) <
                          fabs(forth.source.off_m) + fabs(forth.receiver.off_m);
    return (forth.within != back.within ? back.within : back_is_nearer) ? back : forth;
}

bool arrivals_cover(const Arrivals *arrivals, Transect transect) {
    return best_match(arrivals, transect).within;
}

void arrivals_find(const Arrivals *arrivals, Transect transect, RayList *rays) {
    Match match = best_match(arrivals, transect);
    size_t depths = arrivals->is_paired ? 1 : arrivals->receiver_depths_m.count;
    size_t cell = (match.source.index * depths + match.receiver.index) * arrivals->ranges_m.count +
                  match.range.index;
    EACH (stored, arrivals->cells[cell]) {
        Ray ray = *stored;
        double farther_m = match.range.off_m * cosf(ray.arrival) +
                           match.receiver.off_m * sinf(ray.arrival) -
                           match.source.off_m * sinf(ray.launch);
        double length_m = fmax(1, ray.length_m + farther_m);
        ray.power *= fmax(1, ray.length_m) / length_m;
        ray.delay_s = fmax(0, ray.delay_s + farther_m / nominal_mps);
        ray.length_m = length_m;
        *APPEND(*rays) = match.reversed ? ray_reversed(ray) : ray;
    }
}
