// Reads the files in an archive, such as a tar file, without unpacking them.
#pragma once

#include "lib/core/error.h"

#include <stdint.h>
#include <stdio.h>

// The name of the file that comes `index`th among those whose names have this ending, which the
// caller frees. Having too few is bad input. Also tells whether another follows.
char *archived_name(const char *path, const char *ending, size_t index, bool *has_next,
                    Error *error);

// A stream of one file's bytes.
FILE *archived_open(const char *path, const char *name, int64_t *size, Error *error);
