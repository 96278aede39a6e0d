// A file of lines that a failed write leaves ending in a whole one.
#pragma once

#include "lib/core/error.h"

#include <stdio.h>

typedef struct {
    FILE *stream; // to write the rows to; NULL unless it is open

    // The rest is private.
    const char *path;
    int descriptor, failure;
    off_t size, whole_size;
} RowFile;

// Fails if the file exists. Until it is closed, `rows` must not move and `path` is borrowed.
bool row_file_create(RowFile *rows, const char *path, Error *error);

// Where the next row will begin.
off_t row_file_position(const RowFile *rows);

// Writes over a part of an earlier row.
void row_file_amend(RowFile *rows, off_t position, const char *bytes, size_t size);

// These two fail if any row was lost.
bool row_file_flush(RowFile *rows, Error *error);
bool row_file_close(RowFile *rows, Error *error);
