// The sea, and its ambient noise. Equation numbers are those of the channel-access paper. Powers
// are in µPa², and levels in dB re 1 µPa.
#pragma once

#include "lib/acoustics/arrivals.h"
#include "lib/acoustics/bathymetry.h"
#include "lib/acoustics/boundaries.h"
#include "lib/acoustics/profile.h"
#include "lib/acoustics/seawater.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool on;
    double slow_db, slow_time_s; // the slow gain's standard deviation, and its correlation time
    double fast_time_s;
    double rice; // every ray's Rice factor; NaN for that of its bounces off the waves
} Fading;

typedef struct {
    const double *densities; // for each hertz, at each multiple of the step; they add up to 1
    double step_hz, top_hz;
} Spectrum;

// It replaces the model's noise up to the top of its spectrum, which is 0 if there is none.
typedef struct {
    uint64_t fingerprint; // of its file
    double level_db;
    const struct Clip *clip;
    Spectrum spectrum;
} RecordedNoise;

typedef struct {
    // A script may change these.
    double sound_speed_mps;
    double spreading; // 1 is cylindrical, 2 spherical
    double wind_mps;
    double shipping; // from 0 to 1

    Absorption absorption;
    Fading fading;
    const struct Propagation *propagation; // NULL for straight lines
    double depth_m;                        // the greatest; 0 if it is not known
    Profile profile;                       // from the surface to that depth; empty for one speed
    Bottom bottom;
    const Bathymetry *bathymetry; // NULL for a flat bottom
    LatLon origin;                // of x and y, if it has one
    bool has_origin;
    Position current; // how far the water moves in a second
    const Arrivals *arrivals;
    RecordedNoise noise;
    uint64_t fingerprint; // of all these; 0 for the papers' sea

    // Of the receivers, which decide which rays are signal.
    double equaliser_s, centre_hz;
} Sea;

typedef struct {
    double low_hz, high_hz;
} Span;

static inline double from_db(double db) {
    return exp(db * (M_LN10 / 10));
}

static inline double to_db(double power) {
    return 10 * log10(power);
}

static inline bool spans_are_equal(Span a, Span b) {
    return (a.low_hz == b.low_hz) & (a.high_hz == b.high_hz);
}

static inline double span_width(Span span) {
    return span.high_hz - span.low_hz;
}

static inline double span_centre(Span span) {
    return (span.low_hz + span.high_hz) / 2;
}

// Its width is zero or negative if they are apart.
static inline Span span_common(Span a, Span b) {
    return (Span){a.low_hz > b.low_hz ? a.low_hz : b.low_hz,
                  a.high_hz < b.high_hz ? a.high_hz : b.high_hz};
}

static inline double span_overlap(Span a, Span b) {
    return span_width(span_common(a, b));
}

// Of one scenario.
static inline bool seas_are_equal(const Sea *a, const Sea *b) {
    return a->sound_speed_mps == b->sound_speed_mps && a->spreading == b->spreading &&
           a->wind_mps == b->wind_mps && a->shipping == b->shipping;
}

// Its depth is 0. Fails if the sea has no origin, or one that is too far away.
bool sea_place_of(const Sea *sea, LatLon place, Position *at, Error *error);

// Fails for a place that is under the bottom, on land or off the bathymetry's grid.
bool sea_check_place(const Sea *sea, Position at, Error *error);

// The profile, or two points in `even` for water of one speed.
static inline Profile sea_profile(const Sea *sea, ProfilePoint even[2]) {
    even[0] = (ProfilePoint){0, sea->sound_speed_mps};
    even[1] = (ProfilePoint){sea->depth_m, sea->sound_speed_mps};
    return sea->profile.count ? sea->profile : (Profile){even, 2};
}

// µPa² per Hz.
double sea_noise_density(const Sea *sea, double frequency_hz);
double sea_noise_power(const Sea *sea, Span span);

// What an omnidirectional source radiates, given its power at 1 m. One watt is 170.8 dB.
static inline double acoustic_watts(double power) {
    return power / from_db(170.8);
}
