#include "lib/acoustics/seawater.h"

#include <math.h>

double thorp_db_per_km(double frequency_hz) {
    double khz = frequency_hz / 1000, square = khz * khz;
    double boric_acid = 0.11 * square / (1 + square);
    if (khz < 0.4)
        return 0.002 + boric_acid + 0.011 * square;
    return boric_acid + 44 * square / (4100 + square) + 2.75e-4 * square + 0.003;
}

static double relaxation(double khz, double corner_khz) {
    return corner_khz / (corner_khz * corner_khz + khz * khz);
}

static double francois_garrison_db_per_km(const Absorption *water, double khz, double z) {
    double t = water->temperature, s = water->salinity, kelvin = t + 273;
    double speed = 1412 + 3.21 * t + 1.19 * s + 0.0167 * z;
    double boric_acid = 8.86 / speed * exp10(0.78 * water->ph - 5) *
                        relaxation(khz, 2.8 * sqrt(s / 35) * exp10(4 - 1245 / kelvin));
    double magnesium = 21.44 * s / speed * (1 + 0.025 * t) * (1 - 1.37e-4 * z + 6.2e-9 * z * z) *
                       relaxation(khz, 8.17 * exp10(8 - 1990 / kelvin) / (1 + 0.0018 * (s - 35)));
    double viscosity = t < 20 ? 4.937e-4 + t * (-2.59e-5 + t * (9.11e-7 - 1.5e-8 * t))
                              : 3.964e-4 + t * (-1.146e-5 + t * (1.45e-7 - 6.5e-10 * t));
    return khz * khz * (boric_acid + magnesium + viscosity * (1 - 3.83e-5 * z + 4.9e-10 * z * z));
}

double absorption_db_per_km(const Absorption *absorption, double frequency_hz, double depth_m) {
    switch (absorption->model) {
    case ABSORPTION_THORP:
        return thorp_db_per_km(frequency_hz);
    case ABSORPTION_FRANCOIS_GARRISON:
        return francois_garrison_db_per_km(absorption, frequency_hz / 1000, depth_m);
    default:
        return absorption->db_per_km;
    }
}

double sound_speed_mps(double temperature, double salinity, double depth_m) {
    double t = temperature, s = salinity - 35, z = depth_m;
    return 1448.96 + t * (4.591 + t * (-5.304e-2 + 2.374e-4 * t)) + s * (1.340 - 1.025e-2 * t) +
           z * (1.630e-2 + z * (1.675e-7 - 7.139e-13 * t * z));
}

double depth_from_pressure_m(double pressure_dbar, double latitude_degrees) {
    double p = pressure_dbar, x = pow(sin(latitude_degrees * M_PI / 180), 2);
    double gravity = 9.780318 * (1 + x * (5.2788e-3 + 2.36e-5 * x)) + 1.092e-6 * p;
    return p * (9.72659 + p * (-2.2512e-5 + p * (2.279e-10 - 1.82e-15 * p))) / gravity;
}
