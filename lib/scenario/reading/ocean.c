// Makes the sea an ocean, if it has a depth, a profile, a bathymetry or arrivals.
#include "lib/scenario/reading/ocean.h"

#include "lib/phy/grid.h"

#include <sodium.h>

static bool refuse_unless(Reader *reader, bool counts, const char *section, const char *key,
                          const char *need) {
    const Tree *map = tree_get(scenario_of(reader)->resolved, section);
    const Tree *value = map ? tree_get(map, key) : NULL;
    return counts || !value || BLAME(value, reader->error, "has no effect without %s", need);
}

static bool read_arrivals(Reader *reader, Tree *name, crypto_generichash_state *hash) {
    Sea *sea = &scenario_of(reader)->sea;
    size_t size;
    char *text = read_named_file(reader, name, ARRIVALS_LIMIT_BYTES, &size);
    if (!text)
        return false;
    Error cause;
    crypto_generichash_update(hash, (const uint8_t *)text, size);
    sea->arrivals = arrivals_parse(text, size, &sea->absorption, reader->memory, &cause);
    free(text);
    if (sea->arrivals && sea->arrivals->is_paired)
        note_of_sea(reader,
                    "The arrivals have one receiver depth for each range, not a full grid.");
    return sea->arrivals || BLAME(name, reader->error, "%s: %s", name->text, cause.text);
}

static bool read_propagation(Reader *reader, Tree *keys, crypto_generichash_state *hash) {
    static const char need[] = "`sea.depth`, `sea.profile` or `sea.arrivals`";
    Sea *sea = &scenario_of(reader)->sea;
    if (tree_get(keys, "bellhop") && !read_bellhop(reader, keys, tree_get(keys, "bellhop")))
        return false;
    Tree *profile = tree_get(keys, "profile"), *arrivals = tree_get(keys, "arrivals"),
         *bathymetry = tree_get(keys, "bathymetry");
    Cast cast = {.temperature = NAN, .salinity = NAN};
    if ((bathymetry && !read_bathymetry(reader, keys, bathymetry)) ||
        (profile && !read_profile(reader, keys, profile, &cast)) ||
        !read_water(reader, keys, &cast) || (arrivals && !read_arrivals(reader, arrivals, hash)))
        return false;
    sea->propagation = arrivals       ? &bellhop_arrivals
                       : bathymetry   ? &sloping_rays
                       : sea->depth_m ? &built_in_rays
                                      : NULL;
    if (!refuse_unless(reader, sea->depth_m, "sea", "bottom", "`sea.depth` or `sea.profile`") ||
        !refuse_unless(reader, sea->propagation, "reception", "equaliser", need))
        return false;
    return !sea->propagation || ((!sea->depth_m || fill_in(reader, "sea", "bottom", "sand")) &&
                                 fill_in(reader, "sea", "fading", "true") &&
                                 fill_in(reader, "reception", "equaliser", "200 ms") &&
                                 fill_in(reader, "reception", "doppler_tolerance", "5 m/s"));
}

static uint64_t finish_fingerprint(const Sea *sea, crypto_generichash_state *hash) {
    const Absorption *water = &sea->absorption;
    const Fading *fading = &sea->fading;
    if (!sea->propagation && !fading->on && water->model == ABSORPTION_THORP && !sea->noise.clip)
        return 0;
    if (sea->noise.clip)
        crypto_generichash_update(hash, (const uint8_t *)&sea->noise,
                                  offsetof(RecordedNoise, clip));
    double numbers[] = {
        water->model,          water->db_per_km,    water->temperature,
        water->salinity,       water->ph,           sea->depth_m,
        sea->bottom.speed_mps, sea->bottom.density, sea->bottom.attenuation,
        sea->equaliser_s,      fading->on,          fading->slow_db,
        fading->slow_time_s,   fading->fast_time_s, isnan(fading->rice) ? -1 : fading->rice};
    crypto_generichash_update(hash, (const uint8_t *)numbers, sizeof numbers);
    if (sea->bathymetry)
        crypto_generichash_update(hash, (const uint8_t *)&sea->bathymetry->fingerprint,
                                  sizeof(uint64_t));
    EACH (point, sea->profile)
        crypto_generichash_update(hash, (const uint8_t *)point, sizeof *point);
    uint64_t words[crypto_generichash_BYTES_MIN / sizeof(uint64_t)];
    crypto_generichash_final(hash, (uint8_t *)words, sizeof words);
    return words[0] | 1;
}

bool read_ocean(Reader *reader) {
    Scenario *scenario = scenario_of(reader);
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, NULL, 0, crypto_generichash_BYTES_MIN);
    scenario->sea.centre_hz = span_centre(band_span(&scenario->band));
    if (!read_propagation(reader, tree_get(scenario->resolved, "sea"), &hash))
        return false;
    scenario->sea.fingerprint = finish_fingerprint(&scenario->sea, &hash);
    return true;
}
