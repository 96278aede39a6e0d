// `sea.bathymetry`: a grid, or a list of points.
#include "lib/scenario/reading/ocean.h"

static bool read_bottom_point(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    BottomPoint *point = target;
    if (value->kind != TREE_LIST || value->count != 2)
        return BLAME(value, reader->error,
                     "a point of the bottom is [x, depth], with decimal points");
    return quantity_read(value->first, UNIT_METRE, -1e9, 1e9, &point->range_m, reader->error) &&
           quantity_read(value->last, UNIT_METRE, -9000, 11000, &point->depth_m, reader->error);
}

static Bathymetry *read_bottom_points(Reader *reader, Tree *list) {
    size_t count = 0;
    const BottomPoint *points =
        list->kind == TREE_LIST && list->count
            ? read_each(reader, NULL, list, read_bottom_point, sizeof *points, &count)
            : (tree_blame(list, reader->error, "needs a grid's file name, or a list of [x, depth]"),
               NULL);
    if (!points)
        return NULL;
    Bathymetry *bottom = ARENA_ARRAY(reader->memory, Bathymetry, 1);
    *bottom = (Bathymetry){{ARENA_ARRAY(reader->memory, double, count), count},
                           {ARENA_ARRAY(reader->memory, double, 1), 1},
                           ARENA_ARRAY(reader->memory, float, count)};
    const Tree *item = list->first;
    for (size_t i = 0; i < count; i++, item = item->next) {
        if (i && points[i].range_m <= points[i - 1].range_m) {
            tree_blame(item, reader->error, "each point must have a greater x than the one before");
            return NULL;
        }
        bottom->columns.items[i] = points[i].range_m;
        bottom->depths_m[i] = (float)points[i].depth_m;
    }
    return bottom;
}

static Bathymetry *read_grid(Reader *reader, Tree *name) {
    size_t size;
    char *bytes = read_named_file(reader, name, BATHYMETRY_LIMIT_BYTES, &size);
    if (!bytes)
        return NULL;
    Error cause;
    Bathymetry *grid = bathymetry_parse(bytes, size, reader->memory, &cause);
    free(bytes);
    if (!grid)
        tree_blame(name, reader->error, "%s: %s", name->text, cause.text);
    return grid;
}

bool read_bathymetry(Reader *reader, Tree *keys, Tree *value) {
    Sea *sea = &scenario_of(reader)->sea;
    if (tree_get(keys, "depth"))
        return BLAME(tree_get(keys, "depth"), reader->error,
                     "`sea.bathymetry` gives the depth, so leave this out");
    Bathymetry *grid = (value->kind == TREE_TEXT ? read_grid : read_bottom_points)(reader, value);
    if (!grid)
        return false;
    if (grid->is_in_degrees) {
        if (!sea->has_origin)
            note_of_sea(reader,
                        "With no `sea.origin`, x = y = 0 is the middle of the bathymetry's grid.");
        if (!fill_in(reader, "sea", "origin",
                     arena_format(reader->memory, "{lat: %.6f, lon: %.6f}", grid->origin.lat,
                                  grid->origin.lon)))
            return false;
        grid->origin = sea->origin;
    }
    Error cause;
    if (!bathymetry_finish(grid, &cause))
        return BLAME(value, reader->error, "%s", cause.text);
    note_of_sea(reader,
                grid->rows.count == 1
                    ? "The bottom slopes along x, and that is its greatest depth."
                    : arena_format(reader->memory,
                                   "The bottom is a grid of %zu by %zu points, in %s, and that is "
                                   "its greatest depth.",
                                   grid->columns.count, grid->rows.count,
                                   grid->is_in_degrees ? "degrees" : "metres of x and y"));
    sea->bathymetry = grid;
    sea->depth_m = grid->deepest_m;
    return true;
}
