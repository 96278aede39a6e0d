// Sound in the sea: absorption, spreading, ambient noise and capacity. Equation numbers are those
// of the channel-access paper. Powers are in µPa², and levels in dB re 1 µPa.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double sound_speed_mps;
    double spreading; // 1 is cylindrical, 2 spherical
    double wind_mps;
    double shipping; // from 0 to 1
} Sea;

typedef struct {
    double x_m, y_m, depth_m;
} Position;

typedef struct {
    double low_hz, high_hz;
} Span;

// The way from one place to another.
typedef struct {
    double range_m;
    int64_t delay_ns;
    double measured_loss_db; // replaces the model's at every frequency; NaN if there is none
} Path;

static inline double from_db(double db) {
    return exp(db * (M_LN10 / 10));
}

static inline double to_db(double power) {
    return 10 * log10(power);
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

static inline bool seas_are_equal(const Sea *a, const Sea *b) {
    return a->sound_speed_mps == b->sound_speed_mps && a->spreading == b->spreading &&
           a->wind_mps == b->wind_mps && a->shipping == b->shipping;
}

double distance_m(Position a, Position b);

// That share of the way from one to the other.
static inline Position position_between(Position from, Position to, double share) {
    return (Position){from.x_m + share * (to.x_m - from.x_m),
                      from.y_m + share * (to.y_m - from.y_m),
                      from.depth_m + share * (to.depth_m - from.depth_m)};
}

// A straight path. Ranges under 1 m count as 1 m, where source levels are defined.
Path sea_path(const Sea *sea, double range_m);

double thorp_db_per_km(double frequency_hz);
double sea_loss_db(const Sea *sea, Path path, double frequency_hz);

// µPa² per Hz.
double sea_noise_density(const Sea *sea, double frequency_hz);
double sea_noise_power(const Sea *sea, Span span);

// Of a source that spreads its level evenly over the span (eq. 7).
double sea_capacity_bps(const Sea *sea, Path path, double level_db, Span span);

// What an omnidirectional source radiates, given its power at 1 m. One watt is 170.8 dB.
static inline double acoustic_watts(double power) {
    return power / from_db(170.8);
}
