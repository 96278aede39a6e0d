// One channel of an audio file, read or written as it goes. Full scale is 1.
#pragma once

#include "lib/core/error.h"

#include <stddef.h>
#include <stdint.h>

#define LEAST_SOUND_RATE_HZ 4e3
#define MOST_SOUND_RATE_HZ 384e3

typedef struct {
    double rate_hz;
    bool is_fine;   // it has more than 16 bits a sample
    int64_t length; // in samples; 0 if it is not known
} SoundFormat;

typedef struct SoundReader SoundReader;

// The path "-" is standard input. A reader's errors do not repeat the path.
SoundReader *sound_open(const char *path, unsigned channel, Error *error);
SoundFormat sound_format(const SoundReader *reader);
// Lowers the count only at the end.
bool sound_read(SoundReader *reader, float *samples, size_t *count, Error *error);
// Gives what the user should know of how it was read, which the caller frees; or NULL.
char *sound_close(SoundReader *reader);

typedef struct SoundWriter SoundWriter;

// The file must be new, and is WAV, FLAC or AU by its name. The path "-" is standard output, as AU.
SoundWriter *sound_create(const char *path, SoundFormat format, Error *error);
bool sound_write(SoundWriter *writer, const float *samples, size_t count, Error *error);
// Frees the writer. Unless the file is to be kept and is whole, it is removed, and this is false.
bool sound_finish(SoundWriter *writer, bool keep, Error *error);
