#include "lib/acoustics/raster.h"

#include <strings.h>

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

// ---- ESRI ASCII ----

static const char blanks[] = " \t\r\n";

// A comma is a decimal point, as a GIS in a European locale writes it.
static bool take_number(const char **text, double *number) {
    char word[40] = {0}, *end;
    *text += strspn(*text, blanks);
    size_t length = strcspn(*text, blanks);
    for (size_t i = 0; i < length && length < sizeof word; i++)
        word[i] = (char)((*text)[i] == ',' ? '.' : (*text)[i]);
    *number = strtod(word, &end);
    *text += end > word && !*end ? length : 0;
    return end > word && !*end;
}

static bool read_esri_header(const char **text, RasterHeader *header, Error *error) {
    enum { COLUMNS, ROWS, WEST_EDGE, SOUTH_EDGE, WEST, SOUTH, CELL, DX, DY, NO_DATA, KEYS };
    static const char *const keys[] = {"ncols",     "nrows",       "xllcorner", "yllcorner",
                                       "xllcenter", "yllcenter",   "cellsize",  "dx",
                                       "dy",        "nodata_value"};
    double of[KEYS];
    for (size_t key = 0; key < KEYS; key++)
        of[key] = NAN;
    for (size_t key = 0; key < KEYS;) {
        *text += strspn(*text, blanks);
        size_t length = strlen(keys[key]);
        if (strncasecmp(*text, keys[key++], length) != 0)
            continue;
        *text += length;
        if (!take_number(text, &of[key - 1]))
            return FAIL(error, STATUS_BAD_INPUT, "its `%s` is not a number", keys[key - 1]);
        key = 0;
    }
    double dx = fmax(of[CELL], of[DX]), dy = fmax(of[CELL], of[DY]);
    *header = (RasterHeader){floor(of[COLUMNS]),
                             floor(of[ROWS]),
                             fmax(of[WEST], of[WEST_EDGE] + dx / 2),
                             fmax(of[SOUTH], of[SOUTH_EDGE] + dy / 2) + dy * (of[ROWS] - 1),
                             dx,
                             dy,
                             of[NO_DATA],
                             .scale = 1};
    return !isnan(of[COLUMNS]) ||
           FAIL(error, STATUS_BAD_INPUT,
                "it is neither a GeoTIFF nor an ESRI ASCII grid, which begins with `ncols`");
}

static Bathymetry *parse_esri(const char *text, size_t size, Arena *arena, Error *error) {
    text += strncmp(text, "\ufeff", 3) == 0 ? 3 : 0;
    RasterHeader header;
    if (!read_esri_header(&text, &header, error))
        return NULL;
    bool is_cut = 2 * header.columns * header.rows > (double)size;
    Bathymetry *grid = is_cut ? NULL : raster_create(&header, arena, error);
    for (size_t i = 0; grid && i < grid->columns.count * grid->rows.count; i++) {
        double elevation_m;
        size_t column = i % grid->columns.count, row = i / grid->columns.count;
        if (take_number(&text, &elevation_m)) {
            raster_set(grid, &header, column, row, elevation_m);
        } else if (!(is_cut = !*text)) {
            error_set(error, STATUS_BAD_INPUT, "row %zu, column %zu is not a number", row + 1,
                      column + 1);
            return NULL;
        }
    }
    if (is_cut || (grid && text[strspn(text, " \t\r\n\x1a")])) {
        error_set(error, STATUS_BAD_INPUT, "it has %s values than its header's %.0f by %.0f",
                  is_cut ? "fewer" : "more", header.columns, header.rows);
        return NULL;
    }
    return grid;
}

Bathymetry *bathymetry_parse(const char *bytes, size_t size, Arena *arena, Error *error) {
    if (strncmp(bytes, "CDF", 3) == 0 || strncmp(bytes, "\x89HDF", 4) == 0) {
        error_set(error, STATUS_BAD_INPUT,
                  "it is netCDF; convert it with `gdal_translate FILE.nc site.tif`, or take the "
                  "GeoTIFF that GEBCO also offers");
        return NULL;
    }
    bool is_tiff = strncmp(bytes, "II", 2) == 0 || strncmp(bytes, "MM", 2) == 0;
    return (is_tiff ? geotiff_parse : parse_esri)(bytes, size, arena, error);
}
