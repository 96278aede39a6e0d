// How the power of real samples is shared among frequencies.
#pragma once

#include "lib/signals/fft.h"

// Adds to `powers`, which has one for each of the transform's bins, so that they gain the samples'
// mean square in all. There are no more samples than the transform takes.
void spectrum_add(RealFft *fft, const float *samples, size_t count, double *powers);

typedef struct {
    size_t first, end;
    double power; // of all the bins that were looked at
} Occupied;

// Of the bins from `first` until `end`, those that hold the middle 99% of the power.
Occupied spectrum_occupied(const double *powers, size_t first, size_t end);
