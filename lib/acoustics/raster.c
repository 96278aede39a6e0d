#include "lib/acoustics/raster.h"

static Ticks even_axis(size_t count, double first, double step, Arena *arena) {
    Ticks axis = {ARENA_ARRAY(arena, double, count), count};
    for (size_t i = 0; i < count; i++)
        axis.items[i] = first + step * (double)i;
    return axis;
}

Bathymetry *raster_create(const RasterHeader *header, Arena *arena, Error *error) {
    double south = header->north - header->row_step * (header->rows - 1),
           width = header->east_step * (header->columns - 1);
    if (!(header->columns >= 2 && header->rows >= 2 && header->east_step >= 1e-9 &&
          header->row_step >= 1e-9 &&
          fabs(header->west) + fabs(south) + fabs(header->north) + width < 1e9)) {
        error_set(error, STATUS_BAD_INPUT,
                  "its header needs a size of at least 2 by 2, a corner and a cell's size, with "
                  "north at the top");
        return NULL;
    }
    if (header->columns * header->rows > BATHYMETRY_LIMIT_POINTS) {
        error_set(error, STATUS_BAD_INPUT, "it has over %d points; cut out the site",
                  BATHYMETRY_LIMIT_POINTS);
        return NULL;
    }
    Bathymetry *grid = ARENA_ARRAY(arena, Bathymetry, 1);
    grid->columns = even_axis((size_t)header->columns, header->west, header->east_step, arena);
    grid->rows = even_axis((size_t)header->rows, south, header->row_step, arena);
    grid->depths_m = ARENA_ARRAY(arena, float, grid->columns.count * grid->rows.count);
    bool may_be_degrees = south >= -90.5 && header->north <= 90.5 && fabs(header->west) <= 360 &&
                          width <= 360 && header->row_step < 1;
    grid->is_in_degrees = !header->is_projected && may_be_degrees;
    if (grid->is_in_degrees)
        grid->origin =
            (LatLon){(south + header->north) / 2, remainder(header->west + width / 2, 360)};
    return grid;
}

void raster_set(Bathymetry *grid, const RasterHeader *header, size_t column, size_t row,
                double value) {
    double elevation_m = header->scale * value + header->offset_m;
    bool is_known = fabs(elevation_m) < 1e6 && (float)value != (float)header->no_data;
    grid->depths_m[(grid->rows.count - 1 - row) * grid->columns.count + column] =
        is_known ? (float)-elevation_m : NAN;
}
