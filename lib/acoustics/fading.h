// Fading: a slow log-normal gain for each link, and a Rician one for each ray (Qarabaqi and
// Stojanovic, IEEE JOE 38(4), 2013). Both are pure functions of the link's key and the time, so it
// makes no difference who asks, how often, or in what order.
#pragma once

#include "lib/acoustics/response.h"

// Of every ray of the link.
double fading_slow_gain(const Fading *fading, uint64_t link_key, double time_s);

// What the waves scatter of one ray, as an amplitude of unit power.
float _Complex fading_scatter(const Fading *fading, uint64_t link_key, uint32_t ray_id,
                              double time_s);

// Of the rays that a receiver gathers, together. Its mean is near 1.
double fading_fast_gain(const Fading *fading, const Response *response, uint64_t link_key,
                        double time_s);
