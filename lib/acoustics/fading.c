// A random process here is a Gaussian drawn for each of evenly spaced knots by hashing, and a
// blend of the two nearest that keeps the variance. Knots 1.08 correlation times apart give a
// correlation of 1/e at one such time, and none past two.
#include "lib/acoustics/fading.h"

enum { RADIUS_BITS = 12, ANGLE_BITS = 8 };
static const double knot_spacing = 1.08;

typedef struct {
    float real, imaginary;
} Phasor;

// Box and Muller's method, from tables.
static float radii[1 << RADIUS_BITS];
static Phasor directions[1 << ANGLE_BITS];

static void fill_tables(void) {
    for (size_t i = 0; i < COUNT(radii); i++)
        radii[i] = sqrtf(-logf(((float)i + 0.5f) / (1 << RADIUS_BITS)));
    for (size_t i = 0; i < COUNT(directions); i++) {
        float angle = 2 * (float)M_PI * ((float)i + 0.5f) / (1 << ANGLE_BITS);
        directions[i] = (Phasor){cosf(angle), sinf(angle)};
    }
}

// SplitMix64's finaliser.
static inline uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

typedef struct {
    uint64_t keys[2];
    float weights[2];
} Blend;

// Each link's knots have an offset of their own, so that no moment is special.
static Blend blend_at(uint64_t key, double correlation_s, double time_s) {
    if (!radii[0])
        fill_tables();
    double knots = time_s / (knot_spacing * correlation_s) + (double)(mix(key) >> 44) * 0x1p-20;
    int64_t knot = (int64_t)knots - (knots < 0);
    float later_share = (float)(knots - (double)knot);
    later_share = later_share * later_share * (3 - 2 * later_share);
    return (Blend){{mix(key + (uint64_t)knot), mix(key + (uint64_t)knot + 1)},
                   {sqrtf(1 - later_share), sqrtf(later_share)}};
}

// Of unit power.
static inline Phasor gaussian(const Blend *blend, uint32_t id) {
    Phasor sum = {0};
    for (int knot = 0; knot < 2; knot++) {
        uint64_t bits = mix(blend->keys[knot] + id);
        float size = blend->weights[knot] * radii[bits >> (64 - RADIUS_BITS)];
        Phasor direction = directions[bits % COUNT(directions)];
        sum =
            (Phasor){sum.real + size * direction.real, sum.imaginary + size * direction.imaginary};
    }
    return sum;
}

double fading_slow_gain(const Fading *fading, uint64_t link_key, double time_s) {
    Blend blend = blend_at(~link_key, fading->slow_time_s, time_s);
    return expf((float)(M_SQRT2 * M_LN10 / 10 * fading->slow_db) * gaussian(&blend, 0).real);
}

double fading_fast_gain(const Fading *fading, const Response *response, uint64_t link_key,
                        double time_s) {
    Blend blend = blend_at(link_key, fading->fast_time_s, time_s);
    float power = response->steady_share;
    Phasor group = {0};
    for (const FadingTerm *term = response->terms; term < response->terms + response->term_count;
         term++) {
        Phasor scatter = gaussian(&blend, term->id);
        group.real += term->real + term->scattered * scatter.real;
        group.imaginary += term->imaginary + term->scattered * scatter.imaginary;
        if (!term->joins_next) {
            power += group.real * group.real + group.imaginary * group.imaginary;
            group = (Phasor){0};
        }
    }
    return power;
}
