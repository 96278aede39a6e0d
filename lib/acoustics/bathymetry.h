// The depth of the bottom, on a grid. It is bilinear between the grid's points.
#pragma once

#include "lib/acoustics/projection.h"
#include "lib/core/arena.h"
#include "lib/core/error.h"
#include "lib/core/memory.h"

#include <stdint.h>

enum { BATHYMETRY_LIMIT_BYTES = 512 << 20, BATHYMETRY_LIMIT_POINTS = 100000000 };

// With one row, the bottom is the same at every y, and level beyond its ends.
typedef struct {
    Ticks columns, rows; // ascending: x and y in metres, or longitude and latitude
    float *depths_m;     // by row from the south; negative on land, and NaN where it is not known
    bool is_in_degrees;
    LatLon origin; // of x and y, if it is
    double deepest_m;
    uint64_t fingerprint; // of all these
} Bathymetry;

// Of an ESRI ASCII grid or a GeoTIFF, which hold elevations. The bytes have a NUL after the last.
// It lives in the arena, and its origin is its centre.
Bathymetry *bathymetry_parse(const char *bytes, size_t size, Arena *arena, Error *error);

// Call this once its members are set, or have changed. It fails if the grid has no water.
bool bathymetry_finish(Bathymetry *grid, Error *error);

// NaN outside the grid, or where it has no data.
double bathymetry_depth_m(const Bathymetry *grid, Position at);

typedef struct {
    double range_m, depth_m;
} BottomPoint;

// The bottom under a straight line, from a range of 0 to the line's end. It is straight between
// its points, of which there are at least two.
typedef LIST(BottomPoint) Section;

// It bridges what the grid does not know. The caller frees the points.
Section bathymetry_section(const Bathymetry *grid, Position from, Position to);
