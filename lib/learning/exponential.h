// A rough exponential, for scores that are learned through it.
#pragma once

#include "lib/core/vectorised.h"
#include "lib/learning/fading.h"

// What a comparison of Lanes gives: true is -1.
typedef int IntLanes __attribute__((vector_size(sizeof(Lanes))));

// As (1 + x/64)^64: near enough, quick, and rounded alike on every CPU, which libm's is not.
static inline void exponentiate(Lanes *x) {
    Lanes power = *x;
    for (int i = 0; i < LANES; i++)
        power[i] = clamped(power[i], -12, 12);
    power = 1 + power / 64;
    for (int i = 0; i < 6; i++)
        power *= power;
    *x = power;
}
