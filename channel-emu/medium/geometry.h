// Where the actors are, and what the sea does to sound between them. It is a snapshot, which
// changes only at the start of a slot.
#pragma once

#include "channel-emu/medium/multipath.h"

typedef struct Geometry Geometry;

Geometry *geometry_create(const Scenario *scenario);
void geometry_destroy(Geometry *geometry);

// Carries the actors along their routes, and then applies the step, if there is one. False if
// nothing can have changed.
bool geometry_advance(Geometry *geometry, double seconds, const Step *step);
// At the next advance, the actor leaves its route and sets out for the goal.
void geometry_steer(Geometry *geometry, unsigned actor, Position goal, double speed_mps);
// After an advance that gave true: where the actor was before it, or NULL if it has stayed.
const Position *geometry_moved_from(const Geometry *geometry, unsigned actor);
double geometry_speed_mps(const Geometry *geometry, unsigned actor);

const Sea *geometry_sea(const Geometry *geometry);
Position geometry_position(const Geometry *geometry, unsigned actor);
const Mover *geometry_mover(const Geometry *geometry, unsigned actor);
// Its rays are valid until the next call of any of these functions.
Path geometry_path(const Geometry *geometry, unsigned from, unsigned to);
// NULL if the sea neither echoes nor fades.
Multipath *geometry_multipath(const Geometry *geometry);

// How fast the path of the strongest ray is shortening.
double geometry_closing_mps(const Geometry *geometry, unsigned from, unsigned to, Span span);

// A coupling is the delay of what a receiver gathers, and the gain of all rays, with no fading.
// This one is for sound that `from` sent when it was at `origin`.
Tap geometry_coupling_from(const Geometry *geometry, Position origin, unsigned from, unsigned to,
                           double frequency_hz);

// The rest remember their results until something changes.

// The way from one source, and its gain at the frequency that was last asked for.
typedef struct {
    Tap tap;
    double frequency_hz;
    uint64_t stamp;               // it is stale unless this is its vantage's
    double range_m, spreading_db; // 0 unless the gain follows from these alone
} Coupling;

// The ways from every source to one listener. They lie together, as a crowd's are met together.
typedef struct {
    Geometry *geometry;
    Coupling *row;
    uint64_t stamp, epoch;
    unsigned listener;
} Vantage;

// Valid until the next call of this, or of geometry_coupling().
const Vantage *geometry_vantage(Geometry *geometry, unsigned listener);
void vantage_find_way(const Vantage *vantage, unsigned source);
void vantage_find_gain(const Vantage *vantage, unsigned source, double frequency_hz);

// Only in a sea with no multipath.
static inline int64_t vantage_delay_ns(const Vantage *vantage, unsigned source) {
    if (vantage->row[source].stamp != vantage->stamp)
        vantage_find_way(vantage, source);
    return vantage->row[source].tap.delay_ns;
}

static inline Tap vantage_tap(const Vantage *vantage, unsigned source, double frequency_hz) {
    vantage_delay_ns(vantage, source);
    if (vantage->row[source].frequency_hz != frequency_hz)
        vantage_find_gain(vantage, source, frequency_hz);
    return vantage->row[source].tap;
}

static inline Tap geometry_coupling(Geometry *geometry, unsigned from, unsigned to,
                                    double frequency_hz) {
    return vantage_tap(geometry_vantage(geometry, to), from, frequency_hz);
}

double geometry_channel_noise(Geometry *geometry, unsigned channel);
double geometry_noise(Geometry *geometry, Span span);
