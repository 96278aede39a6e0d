// Uncompressed audio, to its true end. A header understates the length if its recorder lost power,
// passed 4 GiB, or writes to a pipe, and libsndfile would stop there.
#pragma once

#include <sndfile.h>
#include <stdio.h>

typedef struct Overrun Overrun;

// `sound` has just been opened on the file's descriptor. NULL if its samples are not plain ones.
// What is found at the stated end is added to `*warnings`.
Overrun *overrun_create(FILE *file, SNDFILE *sound, SF_INFO info, unsigned *warnings);
void overrun_destroy(Overrun *overrun);

// To be read in place of `sound`.
SNDFILE *overrun_sound(const Overrun *overrun);
