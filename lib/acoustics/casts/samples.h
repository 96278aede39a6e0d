// The readings of a cast that are still kept, as its cleaning goes on.
#pragma once

#include "lib/acoustics/casts/readings.h"

#include <math.h>

enum { MOST_REACH = 25 }; // of a running median, in rows to either side
static const double least_bin_m = 0.25, surface_layer_m = 2;

typedef struct {
    double depth_m, speed_mps, temperature, salinity;
    RowFate *fate;
    size_t section; // of the file
} Sample;

typedef LIST(Sample) Samples;

static inline void forget_dropped(Samples *samples) {
    KEEP_IF(sample, *samples, *sample->fate == ROW_KEPT);
}

static inline size_t deepest_of(Samples samples) {
    size_t deepest = 0;
    for (size_t i = 0; i < samples.count; i++)
        deepest = samples.items[i].depth_m > samples.items[deepest].depth_m ? i : deepest;
    return deepest;
}

static inline double depth_of(const Sample *sample) {
    return sample->depth_m;
}

static inline double speed_of(const Sample *sample) {
    return sample->speed_mps;
}

static inline double depth_step_to(const Sample *sample) {
    return fabs(sample->depth_m - sample[-1].depth_m);
}

static inline double speed_step_to(const Sample *sample) {
    return fabs(sample->speed_mps - sample[-1].speed_mps);
}

// Over the samples from `first` to `last`, as far as there are any from `lowest` on.
static inline double median(Samples samples, double (*of)(const Sample *), ptrdiff_t lowest,
                            ptrdiff_t first, ptrdiff_t last) {
    double sorted[4 * MOST_REACH + 1] = {0};
    size_t count = 0;
    for (ptrdiff_t i = first < lowest ? lowest : first; i <= last && i < (ptrdiff_t)samples.count;
         i++) {
        double value = of(&samples.items[i]);
        size_t place = count++;
        for (; place && sorted[place - 1] > value; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = value;
    }
    return sorted[count / 2];
}

// ---- way.c: one cast, one way ----

// No instrument keeps leaping to and fro, but a table that was sorted by something else does.
bool is_shuffled(Samples samples);
void sort_by_depth(Samples samples);

// Passes over all but one of the file's casts, and counts them.
bool choose_cast(Samples *samples, size_t wanted, Cast *cast, Error *error);

// From the deepest row, one way to where the instrument was last near the surface: a soak lies
// beyond that. It gives that row.
size_t far_end(Samples samples, size_t deepest, int step);

// From the top down, without the loops that a ship's roll makes. The caller frees it.
Samples one_way(Samples samples, size_t top, size_t deepest);

// ---- faults.c: readings that the water cannot have given ----

void drop_depth_spikes(Samples *samples);
void drop_spikes(Samples *way);

// A sensor may fail for many rows, as in mud or when an XBT's wire breaks. If it never recovers,
// the rows that lead into the failure go too.
void drop_failures(Samples *way);

// A cell that still holds fresh water or air reads too fresh for the first metres of the descent.
// The ascent shows it, by finding the deeper water's salinity there too.
void mend_unflushed(Samples *descent, Samples ascent, Cast *cast);
