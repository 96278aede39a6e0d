#include "channel-emu/medium/geometry.h"

#include "lib/core/clock.h"
#include "lib/phy/grid.h"

#include "lib/scenario/mover.h"

#include <string.h>

enum { COUPLING_LIMIT_BYTES = 256 << 20, ABSORPTIONS = 509, NOISES = 509 };

typedef struct {
    Span span;
    double power;
} CachedNoise;

typedef struct {
    Position goal;
    double speed_mps;
} Heading;

typedef struct {
    Heading present, next;
    bool turns;
} Rudder;

struct Geometry {
    const Scenario *scenario;
    Sea sea;
    Mover *movers;
    Position *before; // where each was in the last slot
    bool any_moving;
    Rudder *rudders; // NULL until an actor steers
    Multipath *multipath;
    uint64_t epoch; // counts the changes
    // Listeners share these if there are too many for one each.
    SLICE(Vantage) vantages;
    Coupling *couplings; // all their rows
    uint64_t stamps;
    struct {
        double frequency_hz, db_per_km;
    } absorptions[ABSORPTIONS];
    double channel_noise[CHANNEL_LIMIT]; // 0 until it is asked for
    CachedNoise noise[NOISES];
};

Geometry *geometry_create(const Scenario *scenario) {
    size_t actors = scenario->actors.count;
    Geometry *geometry = NEW(Geometry);
    *geometry =
        (Geometry){scenario, scenario->sea, NEW_ARRAY(Mover, actors), NEW_ARRAY(Position, actors),
                   true,     .epoch = 1};
    for (size_t i = 0; i < actors; i++)
        geometry->movers[i] = mover_start(&scenario->actors.items[i]);
    if (scenario->sea.propagation || scenario->sea.fading.on)
        geometry->multipath = multipath_create(scenario, &geometry->sea, geometry->movers);
    size_t rows = earlier((int64_t)actors,
                          COUPLING_LIMIT_BYTES / sizeof(Coupling) / later(1, (int64_t)actors));
    geometry->vantages.items = NEW_ARRAY(Vantage, geometry->vantages.count = rows);
    geometry->couplings = NEW_ARRAY(Coupling, rows * actors);
    return geometry;
}

void geometry_destroy(Geometry *geometry) {
    if (!geometry)
        return;
    multipath_destroy(geometry->multipath);
    free(geometry->movers);
    free(geometry->before);
    free(geometry->vantages.items);
    free(geometry->rudders);
    free(geometry->couplings);
    free(geometry);
}

static void apply(Geometry *geometry, const Step *step) {
    if (!seas_are_equal(&geometry->sea, &step->sea)) {
        memset(geometry->noise, 0, sizeof geometry->noise);
        memset(geometry->channel_noise, 0, sizeof geometry->channel_noise);
    }
    geometry->sea = step->sea;
    EACH (change, step->changes) {
        Mover *mover = &geometry->movers[change->actor];
        mover_apply(mover, change);
        const Heading *own = geometry->rudders ? &geometry->rudders[change->actor].present : NULL;
        if (own && mover->route.items == &own->goal)
            mover->speed_mps = fmin(mover->speed_mps, own->speed_mps);
    }
}

// Reception is worked out lazily, so nothing that it depends on may change within a slot.
void geometry_steer(Geometry *geometry, unsigned actor, Position goal, double speed_mps) {
    if (!geometry->rudders)
        geometry->rudders = NEW_ARRAY(Rudder, geometry->scenario->actors.count);
    geometry->rudders[actor].next = (Heading){goal, speed_mps};
    geometry->rudders[actor].turns = geometry->any_moving = true;
}

static bool turn(Mover *mover, Rudder *rudder) {
    if (!rudder->turns)
        return false;
    *rudder = (Rudder){rudder->next};
    *mover = (Mover){mover->at, {&rudder->present.goal, 1}, rudder->present.speed_mps};
    return true;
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
        geometry->any_moving |= geometry->rudders && turn(mover, &geometry->rudders[i]);
    }
    bool sea_changes = step && !seas_are_equal(&geometry->sea, &step->sea);
    if (step)
        apply(geometry, step);
    if (geometry->multipath)
        multipath_follow(geometry->multipath, sea_changes);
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

const Mover *geometry_mover(const Geometry *geometry, unsigned actor) {
    return &geometry->movers[actor];
}

static Path straight_path(const Geometry *geometry, Position origin, unsigned from, unsigned to) {
    return scenario_path(geometry->scenario, NULL, &geometry->sea, (Placed){from, origin},
                         (Placed){to, geometry->movers[to].at});
}

Path geometry_path(const Geometry *geometry, unsigned from, unsigned to) {
    return geometry->sea.propagation ? multipath_path(geometry->multipath, from, to)
                                     : straight_path(geometry, geometry->movers[from].at, from, to);
}

Multipath *geometry_multipath(const Geometry *geometry) {
    return geometry->multipath;
}

// Of the mover, along a ray with that bearing, which dips by that angle.
static double speed_along_mps(const Mover *mover, double bearing, double dip) {
    Position at = mover->at, goal = at;
    for (size_t i = 0; i < mover->route.count && distance_m(at, goal) == 0; i++)
        goal = mover->route.items[i];
    double ahead_m = cos(bearing) * (goal.x_m - at.x_m) + sin(bearing) * (goal.y_m - at.y_m);
    double along_m = cos(dip) * ahead_m + sin(dip) * (goal.depth_m - at.depth_m);
    return along_m ? mover->speed_mps * along_m / distance_m(at, goal) : 0;
}

double geometry_closing_mps(const Geometry *geometry, unsigned from, unsigned to, Span span) {
    const Mover *source = &geometry->movers[from], *listener = &geometry->movers[to];
    if (!mover_is_moving(source) && !mover_is_moving(listener))
        return 0;
    double east_m = listener->at.x_m - source->at.x_m, north_m = listener->at.y_m - source->at.y_m;
    double bearing = atan2(north_m, east_m);
    double launch = atan2(listener->at.depth_m - source->at.depth_m, hypot(east_m, north_m)),
           arrival = launch;
    const Response *response =
        geometry->multipath ? multipath_passage(geometry->multipath, NULL, from, to, span).response
                            : NULL;
    if (response && !isnan(response->launch)) {
        launch = response->launch;
        arrival = response->arrival;
    }
    return speed_along_mps(source, bearing, launch) - speed_along_mps(listener, bearing, arrival);
}

__attribute__((cold, noinline)) Tap geometry_coupling_from(const Geometry *geometry,
                                                           Position origin, unsigned from,
                                                           unsigned to, double frequency_hz) {
    if (geometry->multipath) {
        double half_hz = geometry->scenario->band.channel_hz / 2;
        Passage passage = multipath_passage(geometry->multipath, &origin, from, to,
                                            (Span){frequency_hz - half_hz, frequency_hz + half_hz});
        return (Tap){passage_gathered(&passage).delay_ns,
                     passage.response->total_gain * passage.gain};
    }
    Path path = straight_path(geometry, origin, from, to);
    return (Tap){path.delay_ns, from_db(-path_loss_db(&geometry->sea, &path, frequency_hz))};
}

const Vantage *geometry_vantage(Geometry *geometry, unsigned listener) {
    size_t rows = geometry->vantages.count, row = listener < rows ? listener : listener % rows;
    Vantage *vantage = &geometry->vantages.items[row];
    if (vantage->epoch != geometry->epoch || vantage->listener != listener)
        *vantage = (Vantage){geometry, geometry->couplings + row * geometry->scenario->actors.count,
                             ++geometry->stamps, geometry->epoch, listener};
    return vantage;
}

void vantage_find_way(const Vantage *vantage, unsigned source) {
    const Geometry *geometry = vantage->geometry;
    const Sea *sea = &geometry->sea;
    Position origin = geometry->movers[source].at;
    Coupling *coupling = &vantage->row[source];
    *coupling = (Coupling){.stamp = vantage->stamp};
    if (geometry->multipath)
        return;
    Path path = straight_path(geometry, origin, source, vantage->listener);
    coupling->tap.delay_ns = path.delay_ns;
    if (isnan(path.measured_loss_db) && sea->absorption.model != ABSORPTION_FRANCOIS_GARRISON) {
        coupling->range_m = path.range_m;
        coupling->spreading_db = spreading_loss_db(sea, path.range_m);
    }
}

void vantage_find_gain(const Vantage *vantage, unsigned source, double frequency_hz) {
    Geometry *geometry = vantage->geometry;
    Coupling *coupling = &vantage->row[source];
    coupling->frequency_hz = frequency_hz;
    if (!coupling->range_m) {
        coupling->tap = geometry_coupling_from(geometry, geometry->movers[source].at, source,
                                               vantage->listener, frequency_hz);
        return;
    }
    __auto_type absorption = &geometry->absorptions[(uint32_t)frequency_hz % ABSORPTIONS];
    if (absorption->frequency_hz != frequency_hz) {
        absorption->frequency_hz = frequency_hz;
        absorption->db_per_km = absorption_db_per_km(&geometry->sea.absorption, frequency_hz, 0);
    }
    coupling->tap.gain =
        from_db(-(coupling->spreading_db + absorption->db_per_km * coupling->range_m / 1000));
}

double geometry_channel_noise(Geometry *geometry, unsigned channel) {
    double *power = &geometry->channel_noise[channel];
    if (!*power)
        *power = sea_noise_power(&geometry->sea, channel_span(&geometry->scenario->band, channel));
    return *power;
}

double geometry_noise(Geometry *geometry, Span span) {
    CachedNoise *cached = &geometry->noise[(uint32_t)span.low_hz % COUNT(geometry->noise)];
    if (cached->span.low_hz != span.low_hz || cached->span.high_hz != span.high_hz)
        *cached = (CachedNoise){span, sea_noise_power(&geometry->sea, span)};
    return cached->power;
}
