// The readings in a cast's file, as an instrument or a person saved them.
#pragma once

#include "lib/core/error.h"
#include "lib/core/memory.h"

// What a row lacks is NaN.
typedef struct {
    double depth_m, speed_mps, salinity;
} CastRow;

typedef struct {
    const char *format; // "Sea-Bird", and so on
    bool depth_from_pressure, speed_from_temperature;
    LIST(CastRow) rows; // the caller frees them
} CastTable;

// It cuts the text into pieces.
bool cast_table_read(char *text, size_t size, CastTable *table, Error *error);
