// Tells a grid's format, and reads ESRI's ASCII one.
#include "lib/acoustics/raster.h"

#include <strings.h>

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
