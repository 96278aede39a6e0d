#include "channel-emu/medium/geometry.h"

#include "lib/core/clock.h"
#include "lib/phy/grid.h"

#include <string.h>

enum { LEAST_COUPLING_BITS = 12, MOST_COUPLING_BITS = 20 };

typedef struct {
    Position at;
    Positions route; // the waypoints still ahead
    double speed_mps;
} Mover;

typedef struct {
    uint32_t pair, epoch;
    double frequency_hz;
    Coupling coupling;
} CachedCoupling;

typedef struct {
    Span span;
    double power;
} CachedNoise;

struct Geometry {
    const Scenario *scenario;
    Sea sea;
    Mover *movers;
    bool any_moving;
    uint32_t epoch; // counts the changes; a cached coupling from another epoch is stale
    CachedCoupling *couplings;
    unsigned coupling_bits;
    CachedNoise noise[CHANNEL_LIMIT + 1]; // one for each channel, and one for outside the band
};

Geometry *geometry_create(const Scenario *scenario) {
    size_t actors = scenario->actors.count;
    Geometry *geometry = NEW(Geometry);
    *geometry = (Geometry){scenario, scenario->sea, NEW_ARRAY(Mover, actors), true, .epoch = 1};
    for (size_t i = 0; i < actors; i++) {
        const ActorSpec *spec = &scenario->actors.items[i];
        geometry->movers[i] = (Mover){spec->at, spec->waypoints, spec->speed_mps};
    }
    // Small enough to stay in the CPU's caches; a collision costs only a recomputation.
    geometry->coupling_bits = LEAST_COUPLING_BITS;
    while (geometry->coupling_bits < MOST_COUPLING_BITS &&
           1U << geometry->coupling_bits < actors * actors)
        geometry->coupling_bits++;
    geometry->couplings = NEW_ARRAY(CachedCoupling, 1U << geometry->coupling_bits);
    return geometry;
}

void geometry_destroy(Geometry *geometry) {
    if (!geometry)
        return;
    free(geometry->movers);
    free(geometry->couplings);
    free(geometry);
}

static void travel(Mover *mover, double left_m) {
    for (; mover->route.count; mover->route.items++, mover->route.count--) {
        Position from = mover->at, to = *mover->route.items;
        double leg_m = distance_m(from, to);
        if (leg_m > left_m) {
            double share = left_m / leg_m;
            mover->at = (Position){from.x_m + share * (to.x_m - from.x_m),
                                   from.y_m + share * (to.y_m - from.y_m),
                                   from.depth_m + share * (to.depth_m - from.depth_m)};
            return;
        }
        mover->at = to;
        left_m -= leg_m;
    }
}

void geometry_advance(Geometry *geometry) {
    if (!geometry->any_moving)
        return;
    geometry->any_moving = false;
    for (size_t i = 0; i < geometry->scenario->actors.count; i++) {
        Mover *mover = &geometry->movers[i];
        if (mover->route.count && mover->speed_mps > 0) {
            travel(mover, mover->speed_mps * to_seconds(geometry->scenario->timing.slot_ns));
            geometry->any_moving = true;
        }
    }
    geometry->epoch += geometry->any_moving;
}

void geometry_apply(Geometry *geometry, const Step *step) {
    geometry->sea = step->sea;
    EACH (change, step->changes) {
        Mover *mover = &geometry->movers[change->actor];
        mover->speed_mps = change->spec.speed_mps;
        if (change->moved)
            mover->at = change->spec.at;
        if (change->rerouted)
            mover->route = change->spec.waypoints;
    }
    geometry->any_moving = true;
    geometry->epoch++;
    memset(geometry->noise, 0, sizeof geometry->noise);
}

const Sea *geometry_sea(const Geometry *geometry) {
    return &geometry->sea;
}

Position geometry_position(const Geometry *geometry, unsigned actor) {
    return geometry->movers[actor].at;
}

Path geometry_path(const Geometry *geometry, unsigned from, unsigned to) {
    double range_m = distance_m(geometry->movers[from].at, geometry->movers[to].at);
    return scenario_path(geometry->scenario, &geometry->sea, from, to, range_m);
}

__attribute__((cold, noinline)) static Coupling couple(const Geometry *geometry, unsigned from,
                                                       unsigned to, double frequency_hz) {
    Path path = geometry_path(geometry, from, to);
    return (Coupling){path.delay_ns, from_db(-sea_loss_db(&geometry->sea, path, frequency_hz))};
}

Coupling geometry_coupling(Geometry *geometry, unsigned from, unsigned to, double frequency_hz) {
    uint32_t lower = from < to ? from : to, pair = lower << 16 | (from + to - lower);
    uint64_t key = (uint64_t)(int64_t)frequency_hz << 32 | pair;
    CachedCoupling *cached =
        &geometry->couplings[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - geometry->coupling_bits)];
    if (cached->pair != pair || cached->epoch != geometry->epoch ||
        cached->frequency_hz != frequency_hz)
        *cached = (CachedCoupling){pair, geometry->epoch, frequency_hz,
                                   couple(geometry, from, to, frequency_hz)};
    return cached->coupling;
}

double geometry_noise(Geometry *geometry, Span span) {
    CachedNoise *cached = &geometry->noise[channel_of(&geometry->scenario->band, span) + 1];
    if (cached->span.low_hz != span.low_hz || cached->span.high_hz != span.high_hz)
        *cached = (CachedNoise){span, sea_noise_power(&geometry->sea, span)};
    return cached->power;
}
