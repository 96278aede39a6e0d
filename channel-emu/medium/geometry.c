#include "channel-emu/medium/geometry.h"

#include "lib/core/clock.h"
#include "lib/phy/grid.h"

#include "lib/scenario/mover.h"

#include <string.h>

enum { LEAST_COUPLING_BITS = 12, MOST_COUPLING_BITS = 20 };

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
    Position *before; // where each was in the last slot
    bool any_moving;
    uint32_t epoch; // counts the changes; a cached coupling from another epoch is stale
    CachedCoupling *couplings;
    unsigned coupling_bits;
    double channel_noise[CHANNEL_LIMIT];  // 0 until it is asked for
    CachedNoise noise[CHANNEL_LIMIT + 1]; // one for each channel, and one for outside the band
};

Geometry *geometry_create(const Scenario *scenario) {
    size_t actors = scenario->actors.count;
    Geometry *geometry = NEW(Geometry);
    *geometry =
        (Geometry){scenario, scenario->sea, NEW_ARRAY(Mover, actors), NEW_ARRAY(Position, actors),
                   true,     .epoch = 1};
    for (size_t i = 0; i < actors; i++)
        geometry->movers[i] = mover_start(&scenario->actors.items[i]);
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
    free(geometry->before);
    free(geometry->couplings);
    free(geometry);
}

static void apply(Geometry *geometry, const Step *step) {
    if (!seas_are_equal(&geometry->sea, &step->sea)) {
        memset(geometry->noise, 0, sizeof geometry->noise);
        memset(geometry->channel_noise, 0, sizeof geometry->channel_noise);
    }
    geometry->sea = step->sea;
    EACH (change, step->changes)
        mover_apply(&geometry->movers[change->actor], change);
}

bool geometry_advance(Geometry *geometry, double seconds, const Step *step) {
    if (!geometry->any_moving && !step)
        return false;
    geometry->any_moving = false;
    for (size_t i = 0; i < geometry->scenario->actors.count; i++) {
        Mover *mover = &geometry->movers[i];
        geometry->before[i] = mover->at;
        geometry->any_moving |= mover_is_moving(mover);
        mover_travel(mover, seconds);
    }
    if (step)
        apply(geometry, step);
    geometry->any_moving |= step != NULL;
    geometry->epoch += geometry->any_moving;
    return geometry->any_moving;
}

const Position *geometry_moved_from(const Geometry *geometry, unsigned actor) {
    const Position *before = &geometry->before[actor];
    return distance_m(*before, geometry->movers[actor].at) > 0 ? before : NULL;
}

double geometry_speed_mps(const Geometry *geometry, unsigned actor) {
    const Mover *mover = &geometry->movers[actor];
    return mover_is_moving(mover) ? mover->speed_mps : 0;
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

__attribute__((cold, noinline)) Coupling geometry_coupling_from(const Geometry *geometry,
                                                                Position origin, unsigned from,
                                                                unsigned to, double frequency_hz) {
    Path path = scenario_path(geometry->scenario, &geometry->sea, from, to,
                              distance_m(origin, geometry->movers[to].at));
    return (Coupling){path.delay_ns, from_db(-sea_loss_db(&geometry->sea, path, frequency_hz))};
}

Coupling geometry_coupling(Geometry *geometry, unsigned from, unsigned to, double frequency_hz) {
    uint32_t lower = from < to ? from : to, pair = lower << 16 | (from + to - lower);
    uint64_t key = (uint64_t)(int64_t)frequency_hz << 32 | pair;
    CachedCoupling *cached =
        &geometry->couplings[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - geometry->coupling_bits)];
    if (cached->pair != pair || cached->epoch != geometry->epoch ||
        cached->frequency_hz != frequency_hz)
        *cached = (CachedCoupling){
            pair, geometry->epoch, frequency_hz,
            geometry_coupling_from(geometry, geometry->movers[from].at, from, to, frequency_hz)};
    return cached->coupling;
}

double geometry_channel_noise(Geometry *geometry, unsigned channel) {
    double *power = &geometry->channel_noise[channel];
    if (!*power)
        *power = sea_noise_power(&geometry->sea, channel_span(&geometry->scenario->band, channel));
    return *power;
}

double geometry_noise(Geometry *geometry, Span span) {
    CachedNoise *cached = &geometry->noise[channel_of(&geometry->scenario->band, span) + 1];
    if (cached->span.low_hz != span.low_hz || cached->span.high_hz != span.high_hz)
        *cached = (CachedNoise){span, sea_noise_power(&geometry->sea, span)};
    return cached->power;
}
