#include "cli/link/bellhop.h"

#include "lib/core/file.h"

// Bellhop traces nothing from a source that lies on a boundary.
static double in_water_m(double depth_m, double bottom_m) {
    const double margin_m = 0.01;
    return fmin(fmax(depth_m, margin_m), bottom_m - margin_m);
}

// The water's absorption goes in as a figure for each point, which every version of Bellhop takes.
static void write_env(FILE *file, const Sea *sea, Transect transect, Section section,
                      double frequency_hz) {
    double depth_m = section.count ? 0 : sea->depth_m;
    EACH (point, section)
        depth_m = fmax(depth_m, ceil(point->depth_m));
    Arena arena = {0};
    Profile profile = profile_fit(sea_profile(sea, (ProfilePoint[2]){0}), depth_m, &arena);
    double db_per_m = absorption_db_per_km(&sea->absorption, frequency_hz,
                                           (transect.from_depth_m + transect.to_depth_m) / 2) /
                      1000;
    double range_km = fmax(transect.range_m, 1) / 1000;
    fprintf(file, "'seajam'\n%.10g\n1\n'CVW'\n0 0.0 %.10g\n", frequency_hz, depth_m);
    EACH (point, profile)
        fprintf(file, "%.10g %.10g 0.0 1.0 %.6e /\n", point->depth_m, point->speed_mps,
                db_per_m * point->speed_mps / frequency_hz);
    fprintf(file, "'%s' 0.0\n%.10g %.10g 0.0 %.10g %.10g /\n", section.count ? "A*" : "A", depth_m,
            sea->bottom.speed_mps, sea->bottom.density, sea->bottom.attenuation);
    fprintf(file, "1\n%.10g /\n1\n%.10g /\n1\n%.10g /\n",
            in_water_m(transect.from_depth_m, section.count ? section.items->depth_m : depth_m),
            in_water_m(transect.to_depth_m,
                       section.count ? section.items[section.count - 1].depth_m : depth_m),
            range_km);
    fprintf(file, "'AG'\n2001\n-89 89 /\n0 %.10g %.10g\n", 1.01 * depth_m + 1, 1.02 * range_km);
    arena_release(&arena);
}

// Bellhop takes no land, so that is written as a depth of 0.
static void write_bty(FILE *file, Section section) {
    fprintf(file, "'L'\n%zu\n", section.count);
    EACH (point, section)
        fprintf(file, "%.10g %.10g\n", point->range_m / 1000, fmax(0, point->depth_m));
}

static bool save_bty(const char *env_path, Section section, Error *error) {
    const char *dot = strrchr(basename(env_path), '.') ?: strchr(env_path, '\0');
    char *path = text_format("%.*s.bty", (int)(dot - env_path), env_path);
    FILE *file = file_create_new(path, error);
    if (file)
        write_bty(file, section);
    bool saved = file && file_close(file, path, error);
    free(path);
    return saved;
}

bool bellhop_save(const char *path, const Sea *sea, Position from, Position to, double frequency_hz,
                  Error *error) {
    if (!sea->depth_m)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--env needs a scenario with `sea.depth`, `sea.profile` or `sea.bathymetry`");
    FILE *file = file_create_new(path, error);
    if (!file)
        return false;
    Section section =
        sea->bathymetry ? bathymetry_section(sea->bathymetry, from, to) : (Section){0};
    write_env(file, sea, transect_between(from, to), section, frequency_hz);
    bool saved =
        file_close(file, path, error) && (!section.count || save_bty(path, section, error));
    if (!saved)
        remove(path);
    free(section.items);
    return saved;
}
