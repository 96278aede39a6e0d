// The keys of `sea` and of `reception`.
#include "lib/scenario/reading/reading.h"

#include <ctype.h>

static bool read_absorption(Reader *reader, const Field *field, Tree *value, void *target) {
    Absorption *absorption = target;
    if (!value->text || isalpha((unsigned char)*value->text))
        return read_choice(reader, field, value, &absorption->model);
    absorption->model = ABSORPTION_FIXED;
    return read_number(reader, field, value, &absorption->db_per_km);
}

// Jensen, Kuperman, Porter and Schmidt, Computational Ocean Acoustics.
static const char *const sediment_names[] = {"clay", "silt", "sand", "gravel", "moraine", NULL};
static const Bottom sediments[] = {
    {1500, 1.5, 0.2}, {1575, 1.7, 1.0}, {1650, 1.9, 0.8}, {1800, 2.0, 0.6}, {1950, 2.1, 0.4}};

static const Field bottom_fields[] = {
    {"speed", read_number, MEMBER(Bottom, speed_mps), NULL, UNIT_METRE_PER_SECOND, 1000, 8000,
     .required = true},
    {"density", read_number, MEMBER(Bottom, density), NULL, UNIT_NONE, 1, 10, .required = true},
    {"attenuation", read_number, MEMBER(Bottom, attenuation), NULL, UNIT_DB, 0, 10,
     .required = true},
    {0},
};

static bool read_bottom(Reader *reader, const Field *field, Tree *value, void *target) {
    unsigned sediment;
    if (value->kind == TREE_MAP)
        return read_section(reader, field, value, target);
    if (!read_choice(reader, field, value, &sediment))
        return false;
    *(Bottom *)target = sediments[sediment];
    return true;
}

static const Field fading_fields[] = {
    {"slow", read_number, MEMBER(Fading, slow_db), "3 dB", UNIT_DB, 0, 20},
    {"slow_time", read_number, MEMBER(Fading, slow_time_s), "60 s", UNIT_SECOND, 1e-3, 1e7},
    {"fast_time", read_number, MEMBER(Fading, fast_time_s), "1 s", UNIT_SECOND, 1e-3, 1e7},
    {"rice", read_number, MEMBER(Fading, rice), NULL, UNIT_NONE, 0, 1e9},
    {0},
};

static bool read_fading(Reader *reader, const Field *field, Tree *value, void *target) {
    Fading *fading = target;
    fading->on = true;
    fading->rice = NAN;
    if (value->kind == TREE_MAP)
        return read_section(reader, field, value, target);
    return read_flag(reader, field, value, &fading->on) &&
           read_section(reader, field, tree_create(TREE_MAP, NULL, value, reader->memory), target);
}

static const Field noise_fields[] = {
    {"file", read_noise_recording, MEMBER(RecordedNoise, fingerprint), .required = true},
    {"level", read_number, MEMBER(RecordedNoise, level_db), NULL, UNIT_DB, 0, LEVEL_LIMIT_DB,
     .required = true},
    {0},
};

static const Field origin_fields[] = {
    {"lat", read_number, MEMBER(LatLon, lat), NULL, UNIT_NONE, -90, 90, .required = true},
    {"lon", read_number, MEMBER(LatLon, lon), NULL, UNIT_NONE, -180, 360, .required = true},
    {0},
};

static bool read_origin(Reader *reader, const Field *field, Tree *value, void *target) {
    scenario_of(reader)->sea.has_origin = true;
    return read_section(reader, field, value, target);
}

static bool read_current(Reader *reader, const Field *field, Tree *value, void *target) {
    Numbers parts;
    if (!read_numbers(reader, field, value, &parts))
        return false;
    if (parts.count != 2 && parts.count != 3)
        return BLAME(value, reader->error, "a current is [east, north, down], in m/s");
    *(Position *)target =
        (Position){parts.items[0], parts.items[1], parts.count == 3 ? parts.items[2] : 0};
    return true;
}

const Field sea_fields[] = {
    {"sound_speed", read_number, MEMBER(Sea, sound_speed_mps), "1500 m/s", UNIT_METRE_PER_SECOND,
     100, 10000, .scriptable = true},
    {"spreading", read_number, MEMBER(Sea, spreading), "1.5", UNIT_NONE, 0, 4, .scriptable = true},
    {"wind", read_number, MEMBER(Sea, wind_mps), "5 m/s", UNIT_METRE_PER_SECOND, 0, 100,
     .scriptable = true},
    {"shipping", read_number, MEMBER(Sea, shipping), "0.5", UNIT_SHARE, 0, 1, .scriptable = true},
    {"absorption", read_absorption, MEMBER(Sea, absorption), NULL, UNIT_DB_PER_KM, 0, 1000,
     CHOICES("thorp", "francois-garrison")},
    {"temperature", read_number, MEMBER(Sea, absorption.temperature), NULL, UNIT_CELSIUS, -2, 40},
    {"salinity", read_number, MEMBER(Sea, absorption.salinity), NULL, UNIT_SALINITY, 0, 45},
    {"ph", read_number, MEMBER(Sea, absorption.ph), NULL, UNIT_NONE, 6, 9},
    {"depth", read_number, MEMBER(Sea, depth_m), NULL, UNIT_METRE, 1, 11000},
    {"origin", read_origin, MEMBER(Sea, origin), .fields = origin_fields},
    {"current", read_current, MEMBER(Sea, current), NULL, UNIT_METRE_PER_SECOND, -20, 20},
    {"bottom", read_bottom, MEMBER(Sea, bottom), .choices = sediment_names,
     .fields = bottom_fields},
    {"fading", read_fading, MEMBER(Sea, fading), CHOICES("true", "false"), .fields = fading_fields},
    {"noise", read_section, MEMBER(Sea, noise), .fields = noise_fields},
    // read_ocean() reads these.
    {"profile", NULL, MEMBER(Sea, fingerprint)},
    {"arrivals"},
    {"bathymetry"},
    {"bellhop"},
    {0},
};

const Field reception_fields[] = {
    {"equaliser", read_number, MEMBER(Scenario, sea.equaliser_s), NULL, UNIT_SECOND, 0, 100},
    {"doppler_tolerance", read_number, MEMBER(Scenario, doppler_tolerance_mps), NULL,
     UNIT_METRE_PER_SECOND, 0, 2000},
    {0},
};
