#include "lib/acoustics/cast.h"

#include "lib/acoustics/cast_table.h"

#include <math.h>

enum { MOST_BINS = 2000 };
static const double least_bin_m = 0.25, surface_layer_m = 2, deepest_m = 11000;

static bool is_whole(const CastRow *row) {
    return row->depth_m <= deepest_m && row->speed_mps >= SLOWEST_WATER_MPS &&
           row->speed_mps <= FASTEST_WATER_MPS;
}

static size_t deepest_row(const CastTable *table) {
    size_t deepest = 0;
    for (size_t i = 0; i < table->rows.count; i++)
        deepest = table->rows.items[i].depth_m > table->rows.items[deepest].depth_m ? i : deepest;
    return deepest;
}

// A cell that is not yet full of water reads almost fresh.
static bool is_in_air(const CastRow *row, double deep_salinity) {
    return row->depth_m < 0 ||
           (row->depth_m < surface_layer_m && row->salinity < deep_salinity / 10);
}

// From the deepest row, one way to where the instrument was last near the surface: a soak lies
// beyond that. It gives that row.
static size_t far_end(const CastTable *table, size_t deepest, int step) {
    const CastRow *rows = table->rows.items;
    size_t shallowest = deepest, end = deepest;
    for (size_t i = deepest; i < table->rows.count; i += step)
        shallowest = rows[i].depth_m < rows[shallowest].depth_m ? i : shallowest;
    while (rows[end].depth_m > rows[shallowest].depth_m + surface_layer_m)
        end += step;
    while (end != shallowest && rows[end + step].depth_m < rows[end].depth_m + least_bin_m)
        end += step;
    return end;
}

// Takes the mean of each bin of depth, and leaves out the loops that a ship's roll makes. Gives how
// many rows it used.
static size_t bin(const CastTable *table, size_t top, size_t deepest, Profile *profile) {
    const CastRow *rows = table->rows.items;
    double bin_m = fmax(least_bin_m, rows[deepest].depth_m / MOST_BINS), top_m = -INFINITY,
           reached_m = 0;
    size_t used = 0, in_bin = 0;
    for (size_t i = top, end = deepest + (top <= deepest ? 1 : -1); i != end;
         i += top <= deepest ? 1 : -1) {
        if (rows[i].depth_m < reached_m)
            continue;
        reached_m = rows[i].depth_m;
        if (reached_m >= top_m + bin_m) {
            top_m = reached_m;
            in_bin = 0;
            profile->count++;
        }
        ProfilePoint *mean = &profile->items[profile->count - 1];
        double weight = 1.0 / (double)++in_bin;
        mean->depth_m += weight * (rows[i].depth_m - mean->depth_m);
        mean->speed_mps += weight * (rows[i].speed_mps - mean->speed_mps);
        used++;
    }
    return used;
}

static bool digest(CastTable *table, Profile *profile, const char **account, Arena *arena,
                   Error *error) {
    size_t rows = table->rows.count;
    KEEP_IF(row, table->rows, is_whole(row));
    size_t whole = table->rows.count;
    double deep_salinity = whole ? table->rows.items[deepest_row(table)].salinity : 0;
    KEEP_IF(row, table->rows, !is_in_air(row, deep_salinity));
    if (table->rows.count < 2 || 2 * whole < rows)
        return FAIL(error, STATUS_BAD_INPUT,
                    "only %zu of its %zu rows have a depth, positive downward and in metres, and a "
                    "speed of %g to %g m/s; without headings, the depth comes first",
                    table->rows.count, rows, SLOWEST_WATER_MPS, FASTEST_WATER_MPS);

    size_t deepest = deepest_row(table), before = far_end(table, deepest, -1),
           after = far_end(table, deepest, 1);
    double bottom_m = table->rows.items[deepest].depth_m;
    bool descends = 2 * (bottom_m - table->rows.items[before].depth_m) >=
                    bottom_m - table->rows.items[after].depth_m;
    *profile = (Profile){ARENA_ARRAY(arena, ProfilePoint, MOST_BINS + 2)};
    size_t used = bin(table, descends ? before : after, deepest, profile);
    *account = arena_format(
        arena,
        "a cast of %zu rows in %s format%s%s. Kept %zu of its %s; dropped %zu that were bad, %zu "
        "in air, and "
        "%zu of a soak, loops or the other direction",
        rows, table->format, table->depth_from_pressure ? ", with depth from pressure" : "",
        table->speed_from_temperature ? ", with speed from temperature and salinity" : "", used,
        descends ? "descent" : "ascent", rows - whole, whole - table->rows.count,
        table->rows.count - used);
    return true;
}

bool cast_parse(char *text, size_t size, Profile *profile, const char **account, Arena *arena,
                Error *error) {
    CastTable table;
    bool read = cast_table_read(text, size, &table, error) &&
                digest(&table, profile, account, arena, error);
    free(table.rows.items);
    return read;
}
