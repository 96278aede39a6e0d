#include "lib/acoustics/bathymetry.h"

#include <sodium.h>

static const double deepest_sea_m = 11000, section_tolerance_m = 0.03;

bool bathymetry_finish(Bathymetry *grid, Error *error) {
    size_t count = grid->columns.count * grid->rows.count;
    grid->deepest_m = 0;
    for (size_t i = 0; i < count; i++) {
        // No sea is so deep, and no land so high: these are fill values.
        grid->depths_m[i] = fabsf(grid->depths_m[i]) <= deepest_sea_m ? grid->depths_m[i] : NAN;
        grid->deepest_m = grid->depths_m[i] > grid->deepest_m ? grid->depths_m[i] : grid->deepest_m;
    }
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, NULL, 0, sizeof grid->fingerprint);
    crypto_generichash_update(&hash, (void *)grid->depths_m, count * sizeof(float));
    crypto_generichash_update(&hash, (void *)&grid->origin, sizeof grid->origin);
    for (const Ticks *axis = &grid->columns; axis; axis = axis == &grid->rows ? NULL : &grid->rows)
        crypto_generichash_update(&hash, (void *)axis->items, axis->count * sizeof(double));
    crypto_generichash_final(&hash, (void *)&grid->fingerprint, sizeof grid->fingerprint);
    return grid->deepest_m >= 1 ||
           FAIL(error, STATUS_BAD_INPUT,
                "it has no water of 1 m or more; a grid holds elevations, which are negative under "
                "water, and a list holds depths, which are positive");
}

// In the units of the grid's axes.
typedef struct {
    double column, row;
} GridPlace;

static GridPlace grid_place(const Bathymetry *grid, Position at) {
    if (!grid->is_in_degrees)
        return (GridPlace){at.x_m, at.y_m};
    LatLon place = projection_to_lat_lon(grid->origin, at);
    double middle = grid->columns.items[grid->columns.count / 2];
    return (GridPlace){middle + remainder(place.lon - middle, 360), place.lat};
}

// How many ticks are at or under the value.
static size_t ticks_up_to(Ticks axis, double value) {
    size_t low = 0, high = axis.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (axis.items[middle] <= value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct {
    size_t before, after;
    double share; // of the way to the one after
} Between;

static Between between(Ticks axis, double value) {
    size_t after = ticks_up_to(axis, value);
    if (!after || after == axis.count)
        return (Between){after - !!after, after - !!after};
    const double *tick = &axis.items[after - 1];
    return (Between){after - 1, after, (value - tick[0]) / (tick[1] - tick[0])};
}

// A point stands for its whole cell, which reaches half a step beyond the last.
static bool reaches(Ticks axis, double value) {
    const double *first = axis.items, *last = first + axis.count - 1;
    return value >= 1.5 * first[0] - 0.5 * first[1] && value <= 1.5 * last[0] - 0.5 * last[-1];
}

static double depth_at(const Bathymetry *grid, GridPlace at) {
    if (grid->rows.count > 1 && !(reaches(grid->columns, at.column) && reaches(grid->rows, at.row)))
        return NAN;
    Between x = between(grid->columns, at.column), y = between(grid->rows, at.row);
    double sum_m = 0, known = 0;
    for (int corner = 0; corner < 4; corner++) {
        double weight = (corner & 1 ? x.share : 1 - x.share) * (corner & 2 ? y.share : 1 - y.share);
        float depth_m = grid->depths_m[(corner & 2 ? y.after : y.before) * grid->columns.count +
                                       (corner & 1 ? x.after : x.before)];
        sum_m += isnan(depth_m) ? 0 : weight * depth_m;
        known += isnan(depth_m) ? 0 : weight;
    }
    return known > 0.25 ? sum_m / known : NAN;
}

double bathymetry_depth_m(const Bathymetry *grid, Position at) {
    return depth_at(grid, grid_place(grid, at));
}

// ---- Sections ----

typedef LIST(double) Shares;

// How far along its way a line passes each tick.
static void add_crossings(Ticks axis, double from, double to, Shares *shares) {
    for (size_t i = ticks_up_to(axis, fmin(from, to));
         axis.count > 1 && i < axis.count && axis.items[i] < fmax(from, to); i++)
        *APPEND(*shares) = (axis.items[i] - from) / (to - from);
}

static int compare_shares(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

// Drops each point that a straight line can pass within the tolerance of.
static void simplify(Section *section) {
    size_t kept = 1;
    double least = -INFINITY, most = INFINITY; // the slopes that such a line may have
    for (size_t i = 1; i < section->count; i++) {
        BottomPoint start = section->items[kept - 1], point = section->items[i];
        double slope = (point.depth_m - start.depth_m) / (point.range_m - start.range_m);
        if (slope < least || slope > most) {
            start = section->items[kept++] = section->items[i - 1];
            least = -INFINITY;
            most = INFINITY;
        }
        double run_m = point.range_m - start.range_m, fall_m = point.depth_m - start.depth_m;
        least = fmax(least, (fall_m - section_tolerance_m) / run_m);
        most = fmin(most, (fall_m + section_tolerance_m) / run_m);
    }
    section->items[kept] = section->items[section->count - 1];
    section->count = kept + 1;
}

// Within a cell the bottom is a parabola along the line, so each is cut in several pieces.
Section bathymetry_section(const Bathymetry *grid, Position from, Position to) {
    const double least_step_m = 1e-3;
    GridPlace start = grid_place(grid, from), end = grid_place(grid, to);
    double range_m = fmax(transect_between(from, to).range_m, 2 * least_step_m);
    Shares shares = {0};
    *APPEND(shares) = 0;
    *APPEND(shares) = 1;
    add_crossings(grid->columns, start.column, end.column, &shares);
    add_crossings(grid->rows, start.row, end.row, &shares);
    qsort(shares.items, shares.count, sizeof(double), compare_shares);

    Section section = {0};
    *APPEND(section) = (BottomPoint){0, depth_at(grid, start)};
    for (const double *next = shares.items + 1; next < shares.items + shares.count; next++) {
        int pieces = grid->rows.count > 1 && (*next - next[-1]) * range_m > 40 ? 4 : 1;
        for (int piece = 1; piece <= pieces; piece++) {
            double share = next[-1] + (*next - next[-1]) * piece / pieces;
            BottomPoint point = {
                share * range_m,
                depth_at(grid, (GridPlace){start.column + share * (end.column - start.column),
                                           start.row + share * (end.row - start.row)})};
            if (!isnan(point.depth_m) && point.range_m < range_m - least_step_m / 2 &&
                point.range_m > section.items[section.count - 1].range_m + least_step_m / 2)
                *APPEND(section) = point;
        }
    }
    *APPEND(section) = (BottomPoint){range_m, depth_at(grid, end)};
    BottomPoint *first = section.items, *last = first + section.count - 1;
    first->depth_m = !isnan(first->depth_m)     ? first->depth_m
                     : !isnan(first[1].depth_m) ? first[1].depth_m
                                                : grid->deepest_m;
    last->depth_m = isnan(last->depth_m) ? last[-1].depth_m : last->depth_m;
    simplify(&section);
    free(shares.items);
    return section;
}
