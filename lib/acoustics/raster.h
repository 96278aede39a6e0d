// What the two formats of a bathymetric grid share. Both give rows from the north.
#pragma once

#include "lib/acoustics/bathymetry.h"

typedef struct {
    double columns, rows;
    double west, north;         // of the middle of the first cell
    double east_step, row_step; // the second is southward
    double no_data;
    bool is_projected;      // it says so; otherwise its numbers tell
    double scale, offset_m; // from a cell's value to its elevation
} RasterHeader;

Bathymetry *raster_create(const RasterHeader *header, Arena *arena, Error *error);
void raster_set(Bathymetry *grid, const RasterHeader *header, size_t column, size_t row,
                double value);

Bathymetry *geotiff_parse(const char *bytes, size_t size, Arena *arena, Error *error);
