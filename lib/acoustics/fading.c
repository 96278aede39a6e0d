// A random process here is a Gaussian drawn for each of evenly spaced knots by hashing, and a
// blend of the two nearest that keeps the variance. Knots 1.08 correlation times apart give a
// correlation of 1/e at one such time, and none past two. The slow gain adds three such processes.
#include "lib/acoustics/fading.h"

enum { RADIUS_BITS = 12, ANGLE_BITS = 8 };
static const double fast_spacing = 1.08;

// Fitted so that their sum's autocorrelation is within 0.03 of an exponential.
static const struct {
    double spacing;
    float variance;
} slow_parts[] = {{0.15, 0.171f}, {0.7, 0.439f}, {2.2, 0.390f}};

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
static Blend blend_at(uint64_t key, double spacing_s, double time_s) {
    if (!radii[0])
        fill_tables();
    double knots = time_s / spacing_s + (double)(mix(key) >> 44) * 0x1p-20;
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
    float sum = 0;
    for (size_t i = 0; i < COUNT(slow_parts); i++) {
        Blend blend =
            blend_at(mix(link_key + i + 1), slow_parts[i].spacing * fading->slow_time_s, time_s);
        sum += sqrtf(2 * slow_parts[i].variance) * gaussian(&blend, 0).real;
    }
    return expf((float)(M_LN10 / 10 * fading->slow_db) * sum);
}

float _Complex fading_scatter(const Fading *fading, uint64_t link_key, uint32_t ray_id,
                              double time_s) {
    Blend blend = blend_at(link_key, fast_spacing * fading->fast_time_s, time_s);
    Phasor scatter = gaussian(&blend, ray_id);
    return __builtin_complex(scatter.real, scatter.imaginary);
}

double fading_fast_gain(const Fading *fading, const Response *response, uint64_t link_key,
                        double time_s) {
    Blend blend = blend_at(link_key, fast_spacing * fading->fast_time_s, time_s);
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
