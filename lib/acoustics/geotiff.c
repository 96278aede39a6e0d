#include "lib/acoustics/raster.h"

#include "lib/core/file.h"

#include <sys/mman.h>
#include <tiffio.h>
#include <unistd.h>

enum {
    PIXEL_SCALE = 33550,
    TIE_POINT = 33922,
    TRANSFORM = 34264,
    GEO_KEYS = 34735,
    CITATIONS = 34737,
    GDAL_METADATA = 42112,
    NO_DATA = 42113
};
enum {
    MODEL_KEY = 1024,
    RASTER_KEY = 1025,
    UNIT_KEY = 3076,
    VERTICAL_KEY = 4096,
    VERTICAL_UNIT_KEY = 4099
};
enum { PROJECTED = 1, PIXEL_IS_POINT = 2, FOOT = 9002, SURVEY_FOOT = 9003 };

// Of a tag that libtiff does not know; NULL unless it has that type and at least `least` values.
static const void *values_of(TIFF *tiff, uint32_t tag, TIFFDataType type, uint32_t least,
                             uint32_t *count) {
    const TIFFField *field = TIFFFindField(tiff, tag, type);
    void *values;
    return field && TIFFFieldReadCount(field) == TIFF_VARIABLE2 &&
                   TIFFGetField(tiff, tag, count, &values) && *count >= least
               ? values
               : NULL;
}

// Empty if it has no such tag.
static const char *text_of(TIFF *tiff, uint32_t tag) {
    uint32_t count;
    const char *text = values_of(tiff, tag, TIFF_ASCII, 1, &count);
    return text && !text[count - 1] ? text : "";
}

// 0 if it has no such key.
static unsigned key_of(TIFF *tiff, uint16_t key) {
    uint32_t count;
    const uint16_t *keys = values_of(tiff, GEO_KEYS, TIFF_SHORT, 4, &count);
    for (uint32_t i = 4; keys && i + 3 < count; i += 4)
        if (keys[i] == key)
            return keys[i + 3];
    return 0;
}

// The text of GDAL's item that ends in that tag, and all that follows it; or `otherwise`.
static const char *gdal_item(TIFF *tiff, const char *tag_end, const char *otherwise) {
    const char *item = strstr(text_of(tiff, GDAL_METADATA), tag_end);
    return item ? item + strlen(tag_end) : otherwise;
}

// A vertical datum's unit shows only in its name.
static bool is_in_feet(TIFF *tiff) {
    unsigned units[] = {key_of(tiff, UNIT_KEY), key_of(tiff, VERTICAL_UNIT_KEY)};
    const char *unit = gdal_item(tiff, "role=\"unittype\">", "m");
    return units[0] == FOOT || units[0] == SURVEY_FOOT || units[1] == FOOT ||
           units[1] == SURVEY_FOOT || strchr("fFU", *unit ?: 'm') ||
           strstr(text_of(tiff, CITATIONS), "(ft");
}

static RasterHeader read_tiff_header(TIFF *tiff) {
    uint32_t columns = 0, rows = 0, count;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &columns);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &rows);
    RasterHeader header = {columns, rows, NAN};
    const double *scale = values_of(tiff, PIXEL_SCALE, TIFF_DOUBLE, 3, &count),
                 *tie = values_of(tiff, TIE_POINT, TIFF_DOUBLE, 6, &count),
                 *matrix = values_of(tiff, TRANSFORM, TIFF_DOUBLE, 16, &count);
    if (scale && tie)
        header = (RasterHeader){
            columns,  rows,    tie[3] - tie[0] * scale[0], tie[4] + tie[1] * scale[1],
            scale[0], scale[1]};
    else if (matrix && !matrix[1] && !matrix[4])
        header = (RasterHeader){columns, rows, matrix[3], matrix[7], matrix[0], -matrix[5]};

    double to_middle = key_of(tiff, RASTER_KEY) == PIXEL_IS_POINT ? 0 : 0.5;
    header.west += to_middle * header.east_step;
    header.north -= to_middle * header.row_step;
    header.is_projected = key_of(tiff, MODEL_KEY) == PROJECTED;
    header.no_data = *text_of(tiff, NO_DATA) ? strtod(text_of(tiff, NO_DATA), NULL) : NAN;

    // A grid that came from netCDF is often packed into integers.
    bool scales_heights = scale && tie && scale[2] && key_of(tiff, VERTICAL_KEY);
    header.scale =
        scales_heights ? scale[2] : strtod(gdal_item(tiff, "role=\"scale\">", "1"), NULL);
    header.offset_m = scales_heights ? tie[5] - tie[2] * scale[2]
                                     : strtod(gdal_item(tiff, "role=\"offset\">", "0"), NULL);
    return header;
}

static double sample_at(const void *block, size_t i, uint16_t format, uint16_t bits) {
    if (format == SAMPLEFORMAT_IEEEFP)
        return bits == 32 ? ((const float *)block)[i] : ((const double *)block)[i];
    return bits == 16 ? ((const int16_t *)block)[i] : ((const int32_t *)block)[i];
}

// A strip is a tile as wide as the image.
static bool read_tiles(TIFF *tiff, Bathymetry *grid, const RasterHeader *header, uint16_t format,
                       uint16_t bits) {
    size_t columns = grid->columns.count, rows = grid->rows.count;
    uint32_t width = columns, height = 0, tile = 0;
    bool is_tiled = TIFFIsTiled(tiff);
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &width);
    TIFFGetFieldDefaulted(tiff, is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &height);
    height = !is_tiled && height > rows ? rows : height;
    if (!width || !height || (double)width * height > BATHYMETRY_LIMIT_POINTS)
        return false;
    void *block = allocate((size_t)width * height, bits / 8);
    tmsize_t size = (tmsize_t)width * height * (bits / 8);
    bool read = true;
    for (size_t top = 0; read && top < rows; top += height) {
        for (size_t left = 0; read && left < columns; left += width) {
            read = (is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, tile++, block,
                                                                           size) > 0;
            for (size_t row = top; row < top + height && row < rows; row++)
                for (size_t column = left; column < left + width && column < columns; column++)
                    raster_set(grid, header, column, row,
                               sample_at(block, (row - top) * width + column - left, format, bits));
        }
    }
    free(block);
    return read;
}

static Bathymetry *read_tiff(TIFF *tiff, Arena *arena, Error *error) {
    uint16_t bands = 0, format = 0, bits = 0;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &bands);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &bits);
    if (bands != 1 || !(format == SAMPLEFORMAT_INT
                            ? bits == 16 || bits == 32
                            : format == SAMPLEFORMAT_IEEEFP && (bits == 32 || bits == 64))) {
        error_set(error, STATUS_BAD_INPUT,
                  "it is a picture, and not one band of signed elevations; take the grid itself");
        return NULL;
    }
    if (is_in_feet(tiff)) {
        error_set(error, STATUS_BAD_INPUT,
                  "its coordinates or elevations are in feet; convert it to metres");
        return NULL;
    }
    RasterHeader header = read_tiff_header(tiff);
    Bathymetry *grid = raster_create(&header, arena, error);
    if (!grid || read_tiles(tiff, grid, &header, format, bits))
        return grid;
    error_set(error, STATUS_BAD_INPUT, "its data is damaged or cut short");
    return NULL;
}

Bathymetry *geotiff_parse(const char *bytes, size_t size, Arena *arena, Error *error) {
    TIFFSetWarningHandler(NULL);
    TIFFSetErrorHandler(NULL);
    int descriptor = memfd_create("bathymetry", MFD_CLOEXEC);
    TIFF *tiff = file_write_at(descriptor, 0, bytes, size) == size
                     ? TIFFFdOpen(descriptor, "bathymetry", "r")
                     : NULL;
    if (!tiff) {
        close(descriptor);
        error_set(error, STATUS_BAD_INPUT, "it is a TIFF that is damaged or cut short");
        return NULL;
    }
    Bathymetry *grid = read_tiff(tiff, arena, error);
    TIFFClose(tiff);
    return grid;
}
