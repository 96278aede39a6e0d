#include "lib/acoustics/sea.h"

enum { INTEGRATION_STEPS = 32 };

double distance_m(Position a, Position b) {
    double x = a.x_m - b.x_m, y = a.y_m - b.y_m, z = a.depth_m - b.depth_m;
    return sqrt(x * x + y * y + z * z);
}

// Eq. 3-6.
double sea_noise_density(const Sea *sea, double frequency_hz) {
    double khz = frequency_hz / 1000, decades = log10(khz);
    double turbulence_db = 17 - 30 * decades;
    double shipping_db = 40 + 20 * (sea->shipping - 0.5) + 26 * decades - 60 * log10(khz + 0.03);
    double waves_db = 50 + 7.5 * sqrt(sea->wind_mps) + 20 * decades - 40 * log10(khz + 0.4);
    double thermal_db = -15 + 20 * decades;
    return from_db(turbulence_db) + from_db(shipping_db) + from_db(waves_db) + from_db(thermal_db);
}

static double step_centre_hz(Span span, int step) {
    return span.low_hz + span_width(span) * (step + 0.5) / INTEGRATION_STEPS;
}

double sea_noise_power(const Sea *sea, Span span) {
    double sum = 0;
    for (int step = 0; step < INTEGRATION_STEPS; step++)
        sum += sea_noise_density(sea, step_centre_hz(span, step));
    return sum * span_width(span) / INTEGRATION_STEPS;
}
