// Endless Gaussian noise of any colour. A sample depends only on its number, so stretches that are
// asked for apart join with no seam.
#pragma once

#include "lib/core/random.h"

#include <stddef.h>

typedef struct Hiss Hiss;

// The noise's power at a share of the sample rate, for each such share.
typedef double HissDensity(const void *context, double frequency);

// It follows the density in about `steps` steps, up to half the sample rate.
Hiss *hiss_create(size_t steps, Random random);
void hiss_destroy(Hiss *hiss);

// Samples that follow closely on the latest fade from the old colour to the new.
void hiss_colour(Hiss *hiss, HissDensity *density, const void *context);

void hiss_add(Hiss *hiss, int64_t first, size_t count, float *samples);
