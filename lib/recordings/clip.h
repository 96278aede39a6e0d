// A short recording, held whole, for a scenario to play.
#pragma once

#include "lib/acoustics/sea.h"
#include "lib/core/arena.h"
#include "lib/core/error.h"

enum { CLIP_LIMIT_SAMPLES = 1 << 25, CLIP_LIMIT_BYTES = 256 << 20 };

// Its first channel, with no DC and a mean square of 1.
typedef struct Clip {
    double rate_hz;
    float *samples;
    size_t count;
    Spectrum spectrum;
    Span span; // of 99% of its power
} Clip;

// The frequencies of a transform's bins, from `first` until `end`.
static inline Span span_of_bins(size_t first, size_t end, double step_hz) {
    return (Span){fmax(0, (double)first - 0.5) * step_hz, ((double)end - 0.5) * step_hz};
}

// Errors do not repeat the path. `*warning` is NULL, or text that the caller frees.
Clip *clip_load(const char *path, Arena *arena, char **warning, Error *error);

// Blends its end into its start, so that it can loop with no click.
void clip_join_ends(Clip *clip);
