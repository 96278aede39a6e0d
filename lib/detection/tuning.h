// Where a recording's windows and sub-bands lie, in seconds and hertz.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    unsigned subbands;
    double low_hz, subband_hz;
    double window_s; // and a bin is as wide as its inverse
    bool is_complex; // so `low_hz` may be no more than an offset
} Tuning;

// The whole windows within any stretch of time this long, and at least one. Windows of under 4 ms
// are a radio's, where all happens faster, so they count as 4 ms.
static inline int64_t tuning_windows(const Tuning *tuning, double seconds) {
    return (int64_t)fmax(ceil(seconds / fmax(tuning->window_s, 0.004)) - 1, 1);
}

static inline double tuning_hz(const Tuning *tuning, unsigned subband, double bin) {
    return tuning->low_hz + subband * tuning->subband_hz + bin / tuning->window_s;
}
