// Complex arithmetic that can be vectorised.
#pragma once

#include "lib/signals/fft.h"

#include <math.h>

static inline float power_of(Complex z) {
    return crealf(z) * crealf(z) + cimagf(z) * cimagf(z);
}

// C's own product checks for infinities, which keeps a loop from being vectorised.
static inline Complex times(Complex a, Complex b) {
    return __builtin_complex(crealf(a) * crealf(b) - cimagf(a) * cimagf(b),
                             crealf(a) * cimagf(b) + cimagf(a) * crealf(b));
}

// The point of the unit circle at this many turns, within 1e-6. Unlike libm's, it can be
// vectorised.
static inline Complex phasor(double turns) {
    const double rounder = 0x1.8p52; // adding it leaves no room for a fraction
    float x = M_PI * (turns - ((turns + rounder) - rounder)), s = x * x;
    // Taylor series at half the angle.
    float sine =
        x + x * s *
                (-1 / 6.f +
                 s * (1 / 120.f + s * (-1 / 5040.f + s * (1 / 362880.f + s * (-1 / 39916800.f)))));
    float cosine =
        1 + s * (-1 / 2.f + s * (1 / 24.f + s * (-1 / 720.f +
                                                 s * (1 / 40320.f + s * (-1 / 3628800.f +
                                                                         s * (1 / 479001600.f))))));
    return __builtin_complex(cosine * cosine - sine * sine, 2 * sine * cosine);
}
