#include "lib/signals/ambience.h"

#include "lib/core/memory.h"
#include "lib/signals/arrays.h"

enum { PARTS_A_SUBBAND = 128 };

// Adds a curve through random points that lie `spacing` parts apart.
static void undulate(double *levels_db, size_t count, size_t spacing, double depth_db,
                     Random *random) {
    double from = 0, to = depth_db * random_normal(random);
    size_t place = random_below(random, spacing);
    for (size_t part = 0; part < count; part++, place++) {
        if (part == 0 || place == spacing) {
            from = to;
            to = depth_db * random_normal(random);
            place %= spacing;
        }
        double share = (double)place / spacing;
        levels_db[part] += from + (to - from) * share * share * (3 - 2 * share);
    }
}

// A recorder's or an editor's filter, which ends at the floor of its rounding noise.
static void cut(double *levels_db, size_t count, int direction, Random *random) {
    double corner = direction > 0 ? random_between(random, 0.1, 1) * count
                                  : random_log_between(random, 0.003, 0.3) * count;
    double slope_db = random_log_between(random, 20, 1000) / PARTS_A_SUBBAND;
    double depth_db = random_between(random, 15, 70);
    for (size_t part = 0; part < count; part++)
        levels_db[part] -= fmin(fmax(direction * (part - corner) * slope_db, 0), depth_db);
}

// A recorder's own hiss, which rises toward the top of the band and may level off there.
static void add_hiss(double *levels_db, size_t count, Random *random) {
    double reach = random_log_between(random, 0.3, 2.5) * PARTS_A_SUBBAND;
    double foot = count - random_between(random, 0.5, 2.2) * reach;
    double rise_db = random_between(random, 4, 25), onward = random_between(random, 0, 0.4);
    for (size_t part = 0; part < count; part++) {
        double way = fmax((part - foot) / reach, 0);
        levels_db[part] += rise_db * fmin(way, 1 + onward * (way - 1));
    }
}

static void draw_colour(double *levels_db, size_t count, Random *random) {
    double decade_db = random_chance(random, 0.2) ? 0 : random_between(random, -28, 6);
    double knee = random_log_between(random, 0.5, 100);
    double tilt_db = random_chance(random, 0.5) ? 0 : random_between(random, -35, 10);
    for (size_t part = 0; part < count; part++)
        levels_db[part] = decade_db * log10f(part + knee) + tilt_db * part / count;
    double roughness_db = random_log_between(random, 0.3, 6);
    for (size_t spacing = 2 * PARTS_A_SUBBAND; spacing >= 2; spacing /= 2)
        undulate(levels_db, count, spacing,
                 roughness_db * random_uniform(random) * (spacing < 16 ? 0.6 : 1), random);
    if (random_chance(random, 0.3)) // ships and fish crowd the lowest frequencies with peaks
        undulate(levels_db, PARTS_A_SUBBAND * random_between(random, 0.2, 1),
                 1 + random_below(random, 4), random_between(random, 2, 8), random);
    if (random_chance(random, 0.15))
        add_hiss(levels_db, count, random);
    for (int direction = -1; direction <= 1; direction += 2)
        if (random_chance(random, 0.2))
            cut(levels_db, count, direction, random);
}

static void add_noise(Window *window, Ambience *ambience, Random *random) {
    size_t count = window->subbands * PARTS_A_SUBBAND;
    double *parts = NEW_ARRAY(double, count);
    draw_colour(parts, count, random);
    for (size_t part = 0; part < count; part++) {
        parts[part] = expf(parts[part] * M_LN10 / 10);
        Ambience *own = &ambience[part / PARTS_A_SUBBAND];
        own->steady = own->noise += parts[part];
    }
    synthesiser_add_noise(window->synthesiser, parts, count, random);
    free(parts);
}

void ambience_add_echoes(const Window *window, Emission *emission, double most_gain,
                         Random *random) {
    // Paths that differ by 4 m/s lie five bins apart at the top of five sub-bands.
    double spread = random_chance(random, 0.5) ? 0 : random_between(random, 0, 4) / window->length;
    emission->echo_count = random_below(random, 5);
    for (Echo *echo = emission->echoes; echo < emission->echoes + emission->echo_count; echo++) {
        echo->gain = most_gain * random_uniform(random);
        echo->delay = random_log_between(random, 0.002, 0.08) * window->length;
        echo->shift = random_between(random, -spread, spread);
        echo->fading = random_between(random, 0, 0.5);
    }
}

static Ambience *ambience_at(const Window *window, Ambience *ambience, double frequency) {
    return &ambience[(size_t)fmin(frequency / window_subband_width(window), window->subbands - 1)];
}

static void start_or_end_inside(const Window *window, Emission *emission, Random *random) {
    double middle = random_uniform(random), reach = random_log_between(random, 0.05, 0.8);
    emission->start = (middle - reach) * window->length;
    emission->end = (middle + reach) * window->length;
    emission->ramp = random_log_between(random, 0.03, 1) * reach * window->length;
}

// A tone whose frequency moves by about this many bins during the window.
static Emission wandering_tone(const Window *window, double centre, double bins, Random *random) {
    double length = window->length, glide_share = random_between(random, -1, 1);
    return (Emission){.centre = centre,
                      .width = (bins + 30) / length,
                      .start = -INFINITY,
                      .end = INFINITY,
                      .glide = glide_share * bins / (length * length),
                      .vibrato_depth = (1 - fabs(glide_share)) * bins / length / 2,
                      .vibrato_rate = random_log_between(random, 0.4, 3) / length,
                      .fading_depth = random_uniform(random),
                      .fading_rate = random_log_between(random, 0.2, 4) / length};
}

// Steady lines: loud only at the lowest frequencies, and faint elsewhere.
static void add_machinery(Window *window, Ambience *ambience, Random *random) {
    double width = window_subband_width(window);
    for (unsigned i = 1 + random_below(random, 2 * window->subbands + 2); i-- > 0;) {
        bool low = random_chance(random, 0.4);
        double centre =
            low ? random_log_between(random, 0.004, 0.4) * width : random_between(random, 0, 0.5);
        double most_db = centre < 0.12 * width ? 20 : centre < 0.3 * width ? 0 : -11;
        Emission line = wandering_tone(window, centre, random_log_between(random, 0.05, 3), random);
        line.fading_depth *= random_uniform(random) / 2;
        Ambience *own = ambience_at(window, ambience, centre);
        line.power = own->steady * from_db(random_between(random, -22, most_db));
        own->steady += line.power;
        synthesiser_add(window->synthesiser, &line, random);
    }
}

// A whale's or a fish's call, or an engine: a low fundamental and its harmonics.
static void add_call(Window *window, Ambience *ambience, Random *random) {
    double pitch = random_log_between(random, 0.01, 0.3) * window_subband_width(window);
    double bins = random_log_between(random, 0.003, 0.3) * pitch * window->length;
    Emission fundamental = wandering_tone(window, pitch, bins, random);
    if (random_chance(random, 0.4))
        start_or_end_inside(window, &fundamental, random);
    double power = ambience->steady * from_db(random_between(random, -8, 30));
    double fall = random_between(random, 1, 4);
    for (unsigned harmonic = 2 + random_below(random, 10); harmonic > 0; harmonic--) {
        Emission partial = fundamental;
        partial.centre *= harmonic;
        partial.glide *= harmonic;
        partial.vibrato_depth *= harmonic;
        partial.width += (harmonic - 1) * bins / window->length;
        partial.power = power * pow(harmonic, -fall) * from_db(4 * random_normal(random));
        ambience_at(window, ambience, partial.centre)->steady += partial.power;
        synthesiser_add(window->synthesiser, &partial, random);
    }
}

static void add_whistle(Window *window, Ambience *ambience, double loudest_db, Random *random) {
    // Large whales sing low and slowly; dolphins whistle anywhere, and fast.
    bool low = random_chance(random, 0.2);
    double centre = random_between(random, 0, low ? 0.8 * window_subband_width(window) : 0.5);
    double bins = low ? random_log_between(random, 1.5, 60) : random_log_between(random, 2, 400);
    Emission whistle = wandering_tone(window, centre, bins, random);
    if (random_chance(random, 0.3))
        start_or_end_inside(window, &whistle, random);
    ambience_add_echoes(window, &whistle, 0.8, random);
    Ambience *own = ambience_at(window, ambience, whistle.centre);
    whistle.power = own->noise * from_db(random_between(random, -12, loudest_db));
    own->passing += whistle.power;
    synthesiser_add(window->synthesiser, &whistle, random);
}

// Noise of any width, whose edges owe nothing to the sub-bands'.
static void add_burst(Window *window, Ambience *ambience, Random *random) {
    double subbands = random_log_between(random, 0.01, 3);
    Emission burst = {.form = FORM_NOISE,
                      .centre = random_between(random, 0, 0.5),
                      .width = subbands * window_subband_width(window),
                      .start = -INFINITY,
                      .end = INFINITY};
    if (subbands > 0.5 || random_chance(random, 0.5))
        start_or_end_inside(window, &burst, random);
    Ambience *own = ambience_at(window, ambience, burst.centre);
    burst.power = own->noise * from_db(random_between(random, -8, 30));
    own->passing += burst.power;
    synthesiser_add(window->synthesiser, &burst, random);
}

void ambience_add(Window *window, Ambience *ambience, Random *random) {
    add_noise(window, ambience, random);
    if (random_chance(random, 0.35))
        add_machinery(window, ambience, random);
    if (random_chance(random, 0.3))
        add_call(window, ambience, random);
    if (random_chance(random, 0.4)) {
        double loudest_db = random_between(random, 0, 30);
        for (unsigned i = 1 + random_below(random, 3 * window->subbands + 3); i-- > 0;)
            add_whistle(window, ambience, loudest_db, random);
    }
    while (random_chance(random, 0.2))
        add_burst(window, ambience, random);
}

// Decaying noise through a resonance. `ring` is the radius of its poles.
static void add_snap(Window *window, size_t start, double size, double decay, double pitch,
                     double ring, Random *random) {
    double feedback = 2 * ring * cos(2 * M_PI * pitch), fade = exp(-1 / decay);
    double last = 0, before = 0;
    for (size_t i = start; i < window->length && i < start + 6 * decay + 40; i++) {
        double value =
            size * random_between(random, -1, 1) + feedback * last - ring * ring * before;
        window->samples[i] += (value - before) * (1 - ring);
        before = last;
        last = value;
        size *= fade;
    }
}

static void add_swell(Window *window, Random *random) {
    Complex phase = random_between(random, 0, 0.6) * phasor(random_uniform(random));
    Complex turn = phasor(random_log_between(random, 0.1, 3) / window->length);
    for (size_t i = 0; i < window->length; i++, phase = times(phase, turn))
        window->samples[i] *= 1 + crealf(phase);
}

void ambience_add_snaps(Window *window, const Ambience *ambience, Random *random) {
    if (random_chance(random, 0.1))
        add_swell(window, random);
    if (!random_chance(random, 0.35))
        return;
    double noise = ambience[random_below(random, window->subbands)].noise * window->subbands;
    double size = sqrt(noise) * random_log_between(random, 2, 200);
    double decay = random_log_between(random, 0.3, 30), pitch = random_between(random, 0.02, 0.45);
    double ring = random_between(random, 0, 0.85);
    double gap = window->length / random_log_between(random, 1, 40);
    bool train = random_chance(random, 0.25); // an animal's clicks, not a reef's snaps
    for (size_t start = gap * random_uniform(random); start < window->length;) {
        add_snap(window, start, train ? size : size * exp(random_normal(random)), decay, pitch,
                 ring, random);
        start += 1 + (size_t)(train ? gap : -gap * log(1 - random_uniform(random)));
    }
}
