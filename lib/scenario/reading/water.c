// `sea.profile`, and the absorption that follows from the water.
#include "lib/scenario/reading/ocean.h"

// Thorp's formula is for the open sea, and would take twenty times too much from a lake. What the
// scenario leaves out of the water comes from its cast.
bool read_water(Reader *reader, const Tree *keys, const Cast *cast) {
    const double brackish = 30;
    Absorption *water = &scenario_of(reader)->sea.absorption;
    double temperature = isnan(cast->temperature) ? 10 : cast->temperature,
           salinity = tree_get(keys, "salinity") ? water->salinity
                      : isnan(cast->salinity)    ? 35
                                                 : cast->salinity;
    if (salinity < brackish && !tree_get(keys, "absorption")) {
        fill_in(reader, "sea", "absorption", "francois-garrison");
        note_of_sea(reader,
                    arena_format(reader->memory,
                                 "The salinity is %.1f, so absorption is Francois-Garrison's.",
                                 salinity));
    }
    return water->model != ABSORPTION_FRANCOIS_GARRISON ||
           (fill_in(reader, "sea", "temperature",
                    arena_format(reader->memory, "%.3g", temperature)) &&
            fill_in(reader, "sea", "salinity", arena_format(reader->memory, "%.3g", salinity)) &&
            fill_in(reader, "sea", "ph", "8"));
}

static bool read_point(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    ProfilePoint *point = target;
    if (value->kind != TREE_LIST || value->count != 2)
        return BLAME(value, reader->error,
                     "a point of a profile is [depth, speed], with decimal points");
    return quantity_read(value->first, UNIT_METRE, 0, 11000, &point->depth_m, reader->error) &&
           quantity_read(value->last, UNIT_METRE_PER_SECOND, SLOWEST_WATER_MPS, FASTEST_WATER_MPS,
                         &point->speed_mps, reader->error);
}

static bool read_points(Reader *reader, Tree *list, Profile *profile) {
    if (list->kind != TREE_LIST || !list->count)
        return BLAME(list, reader->error, "needs a list of [depth, speed], or a cast's file name");
    profile->items =
        read_each(reader, NULL, list, read_point, sizeof(ProfilePoint), &profile->count);
    const Tree *item = list->first->next;
    for (size_t i = 1; profile->items && i < profile->count; i++, item = item->next)
        if (profile->items[i].depth_m <= profile->items[i - 1].depth_m)
            return BLAME(item, reader->error, "each point must be deeper than the one before");
    return profile->items;
}

static bool read_cast(Reader *reader, const Tree *keys, const Tree *name, Cast *cast) {
    CastOptions options = {0, tree_get(keys, "salinity"),
                           scenario_of(reader)->sea.absorption.salinity};
    Error cause;
    if (!cast_read(absolute_path(reader, name), &options, cast, reader->memory, &cause))
        return BLAME(name, reader->error, "%s", cause.text);
    note_of_sea(reader, arena_format(reader->memory, "%s is %s.", name->text,
                                     cast_account(cast, reader->memory)));
    const char *warning = cast_warning(cast, reader->memory);
    if (warning)
        reader_warn(reader, NULL, "%s: %s; see `seajam cast`", name->text, warning);
    return true;
}

// The saved scenario holds the points themselves, and so needs no cast beside it.
static void keep_points(Reader *reader, Tree *sea, Profile profile) {
    Tree *list = tree_create(TREE_LIST, NULL, sea, reader->memory);
    EACH (point, profile) {
        Tree *pair = tree_create(TREE_LIST, NULL, sea, reader->memory);
        double *numbers[] = {&point->depth_m, &point->speed_mps};
        for (size_t i = 0; i < COUNT(numbers); i++) {
            const char *text = arena_format(reader->memory, "%.9g", *numbers[i]);
            *numbers[i] = (double)strtold(text, NULL); // as it will be read back
            tree_append(pair, NULL, tree_create(TREE_TEXT, text, sea, reader->memory));
        }
        tree_append(list, NULL, pair);
    }
    tree_put(sea, "profile", list);
}

bool read_profile(Reader *reader, Tree *keys, Tree *value, Cast *cast) {
    Sea *sea = &scenario_of(reader)->sea;
    if (!(value->kind == TREE_TEXT ? read_cast(reader, keys, value, cast)
                                   : read_points(reader, value, &cast->profile)))
        return false;
    Profile profile = cast->profile;
    size_t given = profile.count;
    double tolerance_mps = profile_thin(&profile);
    if (tolerance_mps)
        note_of_sea(reader,
                    arena_format(reader->memory,
                                 "Thinned the profile from %zu points to %zu, within %.2g m/s.",
                                 given, profile.count, tolerance_mps));
    if (value->kind == TREE_TEXT || tolerance_mps)
        keep_points(reader, keys, profile);

    double first_m = profile.items->depth_m, last_m = profile.items[profile.count - 1].depth_m;
    if (!sea->depth_m && last_m < 1)
        return BLAME(value, reader->error,
                     "it is too short to give the water's depth; add `sea.depth`");
    if (!sea->depth_m)
        note_of_sea(reader, "With no `sea.depth`, the bottom is at the profile's last point.");
    sea->depth_m = sea->depth_m ?: last_m;
    if (first_m > 0)
        note_of_sea(reader,
                    arena_format(reader->memory,
                                 "Extended it from %.4g m to the surface, at the same speed.",
                                 first_m));
    if (last_m < sea->depth_m - 0.01)
        note_of_sea(reader,
                    arena_format(reader->memory,
                                 "Extended it from %.4g m to the bottom, as pressure alone would.",
                                 last_m));
    sea->profile = profile_fit(profile, sea->depth_m, reader->memory);
    return true;
}
