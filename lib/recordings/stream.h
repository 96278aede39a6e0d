// Files that are read once, from start to end, and so may be pipes.
#pragma once

#include "lib/core/error.h"

#include <stdint.h>
#include <stdio.h>

// A folder is bad input.
FILE *stream_open(const char *path, Error *error);
FILE *stream_open_standard_input(Error *error);

// The bytes that have yet to be read from its descriptor; -1 unless it is a plain file.
int64_t stream_bytes_left(FILE *file);

// False if it ends first.
bool stream_skip(FILE *file, int64_t bytes);
