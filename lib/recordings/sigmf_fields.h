// What a SigMF recording's metadata says about its samples.
#pragma once

#include "lib/recordings/recording.h"

// Describes the recording from its `metadata`, and opens the decoder on `dataset`, which it takes
// over even on failure. `size` is in bytes, or -1 if unknown.
bool sigmf_describe(Recording *recording, FILE *dataset, int64_t size, Error *error);

// The index by which the metadata calls the first sample.
int64_t sigmf_offset(const Recording *recording);
