// A path as a receiver meets it on some frequencies: the sound that its equaliser gathers, and
// the echoes that come too early or too late for that.
#pragma once

#include "lib/acoustics/propagation.h"

enum { ECHO_TAPS = 4, FADING_TERMS = 12 };

typedef struct {
    int64_t delay_ns;
    double gain; // received power over source power
} Tap;

// One of the strongest gathered rays, as a share of the amplitude of them all.
typedef struct {
    float real, imaginary; // of its steady part
    float scattered;
    float lag_s; // behind the first that is gathered
    uint32_t id;
    bool joins_next; // they are too close to tell apart, and add as amplitudes
} FadingTerm;

// With no fading.
typedef struct {
    Tap gathered, echoes[ECHO_TAPS]; // the echoes are by delay
    unsigned echo_count, term_count;
    double total_gain;
    FadingTerm terms[FADING_TERMS];
    float steady_share;    // of the gathered power, in no term
    float launch, arrival; // of the strongest gathered ray
} Response;

// The share of a ray's amplitude that does not fade, given surface_roughness().
double ray_steady_amplitude(const Sea *sea, const Ray *ray, double roughness);

void response_find(const Sea *sea, const Path *path, Span span, Response *response);
