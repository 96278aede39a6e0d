// `sea.bellhop`: Bellhop's .env file, and the .bty beside it.
#include "lib/scenario/reading/ocean.h"

#include "lib/acoustics/bellhop_env.h"
#include "lib/core/file.h"

static const char *list_of_pairs(Reader *reader, const double *numbers, size_t pairs) {
    enum { PAIR_BYTES = 48 };
    char *text = arena_allocate(reader->memory, PAIR_BYTES * (pairs + 1)), *end = text;
    for (size_t i = 0; i < pairs; i++)
        end += snprintf(end, PAIR_BYTES, "- [%.9g, %.9g]\n", numbers[2 * i], numbers[2 * i + 1]);
    return text;
}

static bool read_bty(Reader *reader, const Tree *name, const char *env_path) {
    const char *dot = strrchr(basename(env_path), '.') ?: strchr(env_path, '\0'),
               *path = arena_format(reader->memory, "%.*s.bty", (int)(dot - env_path), env_path);
    Error cause;
    Section section = {0};
    char *text = file_read(path, BELLHOP_LIMIT_BYTES, &(size_t){0}, &cause);
    bool parsed = text && bellhop_parse_bty(text, &section, &cause);
    if (text && !parsed)
        error_prefix(&cause, "%s", path);
    bool read = parsed ? fill_in(reader, "sea", "bathymetry",
                                 list_of_pairs(reader, &section.items->range_m, section.count))
                       : BLAME(name, reader->error, "%s", cause.text);
    free(section.items);
    free(text);
    return read;
}

// A file for a low frequency has no need to state any absorption, so Thorp's stands.
static bool take_absorption(Reader *reader, const Tree *name, const BellhopEnv *env) {
    const Absorption *water = &env->absorption;
    Arena *memory = reader->memory;
    if (water->model == ABSORPTION_FRANCOIS_GARRISON)
        return fill_in(reader, "sea", "absorption", "francois-garrison") &&
               fill_in(reader, "sea", "temperature",
                       arena_format(memory, "%g", water->temperature)) &&
               fill_in(reader, "sea", "salinity", arena_format(memory, "%g", water->salinity)) &&
               fill_in(reader, "sea", "ph", arena_format(memory, "%g", water->ph));
    if (water->model == ABSORPTION_THORP || (!water->db_per_km && env->frequency_hz < 1000))
        return fill_in(reader, "sea", "absorption", "thorp");
    if (!water->db_per_km || fabs(scenario_of(reader)->sea.centre_hz / env->frequency_hz - 1) > 0.2)
        reader_warn(reader, NULL,
                    "%s: its absorption of %.3g dB/km, for %g kHz, is used at every "
                    "frequency; give `sea.absorption` for another",
                    name->text, water->db_per_km, env->frequency_hz / 1000);
    return fill_in(reader, "sea", "absorption",
                   arena_format(memory, "%.6g dB/km", water->db_per_km));
}

// It fills in the keys that the scenario leaves out, and so the saved scenario needs neither file.
bool read_bellhop(Reader *reader, Tree *keys, Tree *name) {
    if (name->kind != TREE_TEXT)
        return BLAME(name, reader->error, "needs an .env file's name");
    const char *path = absolute_path(reader, name);
    Error cause;
    BellhopEnv env;
    char *text = file_read(path, BELLHOP_LIMIT_BYTES, &(size_t){0}, &cause);
    bool parsed = text && bellhop_parse_env(text, &env, reader->memory, &cause);
    if (text && !parsed)
        error_prefix(&cause, "%s", path);
    free(text);
    if (!parsed)
        return BLAME(name, reader->error, "%s", cause.text);
    double top_m = env.profile.items->depth_m,
           depth_m = env.profile.items[env.profile.count - 1].depth_m;
    if (top_m > 0.05 * depth_m && top_m > 2)
        return BLAME(
            name, reader->error,
            "%s: its profile starts at %g m, where Bellhop puts the surface; start it at 0 m", path,
            top_m);
    bool has_bottom = tree_get(keys, "depth") || tree_get(keys, "bathymetry");
    bool read =
        fill_in(reader, "sea", "profile",
                list_of_pairs(reader, &env.profile.items->depth_m, env.profile.count)) &&
        fill_in(reader, "sea", "bottom",
                arena_format(reader->memory, "{speed: %.9g, density: %.9g, attenuation: %.9g}",
                             env.bottom.speed_mps, env.bottom.density, env.bottom.attenuation)) &&
        (tree_get(keys, "absorption") || take_absorption(reader, name, &env)) &&
        (has_bottom || (env.has_bty ? read_bty(reader, name, path)
                                    : fill_in(reader, "sea", "depth",
                                              arena_format(reader->memory, "%.9g", depth_m))));
    tree_remove(keys, "bellhop");
    return read;
}
