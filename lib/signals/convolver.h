// Adds up delayed and filtered copies of blocks of real samples, and reads the sum out at any rate.
// A block is transformed once, however many copies are made of it. Only its middle is sound: a copy
// may use what lies within CONVOLVER_REACH of a length from there.
#pragma once

#include "lib/signals/fft.h"

#define CONVOLVER_REACH 0.385

// A filter has a gain at every so many bins, and is linear in between.
enum { KNOT_BINS = 32 };

typedef struct Convolver Convolver;

// For blocks of this length, which is a multiple of 16.
Convolver *convolver_create(size_t length);
void convolver_destroy(Convolver *convolver);

static inline size_t convolver_knots(size_t length) {
    return (length / 2 + KNOT_BINS) / KNOT_BINS + 1;
}

// Where to put a block for convolver_transform().
float *convolver_block(Convolver *convolver);
// Gives its spectrum, in `reused` or else in memory that the caller frees.
float *convolver_transform(Convolver *convolver, float *reused);

// Fades a spectrum out towards 0 and half the rate, over these shares of the rate. Whatever is cut
// off short there rings for as long as the block.
void convolver_soften(const Convolver *convolver, float *spectrum, double low_edge,
                      double high_edge);

// Adds a copy that comes `advance` samples early.
void convolver_add(Convolver *convolver, const float *spectrum, double advance,
                   const Complex *gains);

// Frequencies are shares of the block's sample rate, and places count its samples from its middle.
typedef struct {
    double low, high, edge; // what to keep; it fades out over `edge`, within those
    double place, step;     // of the first sample, and from each to the next
    double turns, shift;    // the phase to add to the first, and more for each after it
} Readout;

// Adds the sum to the samples, and begins a new one.
void convolver_read(Convolver *convolver, const Readout *readout, size_t count, float *samples);
