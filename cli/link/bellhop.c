#include "cli/link/bellhop.h"

// Bellhop traces nothing from a source that lies on a boundary.
static double in_water_m(const Sea *sea, double depth_m) {
    const double margin_m = 0.01;
    return fmin(fmax(depth_m, margin_m), sea->depth_m - margin_m);
}

// The water's absorption goes in as a figure for each point, which every version of Bellhop takes.
void bellhop_write_env(FILE *file, const Sea *sea, Transect transect, double frequency_hz) {
    ProfilePoint even[] = {{0, sea->sound_speed_mps}, {sea->depth_m, sea->sound_speed_mps}};
    Profile profile = sea->profile.count ? sea->profile : (Profile){even, 2};
    double db_per_m = absorption_db_per_km(&sea->absorption, frequency_hz,
                                           (transect.from_depth_m + transect.to_depth_m) / 2) /
                      1000;
    double range_km = fmax(transect.range_m, 1) / 1000;
    fprintf(file, "'seajam'\n%.10g\n1\n'CVW'\n0 0.0 %.10g\n", frequency_hz, sea->depth_m);
    EACH (point, profile)
        fprintf(file, "%.10g %.10g 0.0 1.0 %.6e /\n", point->depth_m, point->speed_mps,
                db_per_m * point->speed_mps / frequency_hz);
    fprintf(file, "'A' 0.0\n%.10g %.10g 0.0 %.10g %.10g /\n", sea->depth_m, sea->bottom.speed_mps,
            sea->bottom.density, sea->bottom.attenuation);
    fprintf(file, "1\n%.10g /\n1\n%.10g /\n1\n%.10g /\n", in_water_m(sea, transect.from_depth_m),
            in_water_m(sea, transect.to_depth_m), range_km);
    fprintf(file, "'AG'\n2001\n-89 89 /\n0 %.10g %.10g\n", 1.01 * sea->depth_m + 1,
            1.02 * range_km);
}
