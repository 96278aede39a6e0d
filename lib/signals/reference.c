#include "lib/signals/reference.h"

#include "lib/signals/arrays.h"

const Layout paper_layouts[3] = {{0, 4, 2}, {0, 4, 4}, {0, 4, 0}};

typedef enum { WATER_IDEAL, WATER_OCEAN } Water;

static Layout shuffled_layout(unsigned subbands, Random *random) {
    Layout layout = {.bpsk = random_below(random, subbands)};
    layout.qpsk = (layout.bpsk + 1 + random_below(random, subbands - 1)) % subbands;
    unsigned alone;
    do
        alone = random_below(random, subbands);
    while (alone == layout.bpsk || alone == layout.qpsk);
    layout.jammer = (unsigned[]){alone, layout.qpsk, layout.bpsk}[random_below(random, 3)];
    return layout;
}

static void cross_ocean(Emission *emission, size_t length, Random *random) {
    const double longest_delay = 240.0 / 4096 * length, mach = 2.0 / 1500;
    double stretch = 1 + random_between(random, -mach, mach);
    emission->echo_count = 2;
    for (Echo *echo = emission->echoes; echo < emission->echoes + 2; echo++) {
        echo->gain = random_between(random, 0.3, 0.7);
        echo->delay = random_between(random, 0, longest_delay);
        echo->shift = emission->centre * (1 + random_between(random, -mach, mach) - stretch);
    }
    emission->centre *= stretch;
    emission->rate *= stretch;
}

// The slope levels off below a knee, 50 Hz to 2 kHz at 48 kHz, or the lowest bin would hold all the
// power.
static void add_ocean_noise(Window *window, double power, Random *random) {
    enum { PARTS = 480 };
    double noise[PARTS], total = 0, knee = random_log_between(random, 1, 40);
    for (int part = 0; part < PARTS; part++)
        total += noise[part] = pow(fmax(part + 0.5, knee), -1.7);
    for (int part = 0; part < PARTS; part++)
        noise[part] *= power / total;
    synthesiser_add_noise(window->synthesiser, noise, PARTS, random);
}

static void add_impulses(Window *window, double noise_power, Random *random) {
    double size = sqrt(noise_power) * random_log_between(random, 5, 60);
    for (size_t i = 0; i < window->length / 200; i++) {
        size_t index = random_below(random, window->length);
        window->samples[index] += size * random_normal(random);
    }
}

static void render(Window *window, Layout layout, Waveform jamming, Water water, double snr_db,
                   Random *random) {
    Emission emissions[3];
    emissions[0] = window_emission(window, layout.bpsk, WAVEFORM__BPSK, 1, random);
    emissions[1] = window_emission(window, layout.qpsk, WAVEFORM__QPSK, 1, random);
    emissions[2] = window_emission(window, layout.jammer, jamming,
                                   from_db(random_between(random, 0, 6)), random);
    if (jamming == WAVEFORM__CHIRP)
        emissions[2].rate = window_sweep_rate(window, random);
    for (int i = 0; i < 3; i++) {
        if (water == WATER_OCEAN)
            cross_ocean(&emissions[i], window->length, random);
        synthesiser_add(window->synthesiser, &emissions[i], random);
    }
    double noise = subband_noise(snr_db) * window->subbands;
    if (water == WATER_OCEAN)
        add_ocean_noise(window, noise, random);
    else
        synthesiser_add_noise(window->synthesiser, &noise, 1, random);
    synthesiser_finish(window->synthesiser, window->samples);
    if (water == WATER_OCEAN)
        add_impulses(window, noise, random);

    for (unsigned subband = 0; subband < window->subbands; subband++)
        window->truth[subband] = VERDICT__EMPTY;
    window->truth[layout.bpsk] = VERDICT__LICIT_BPSK;
    window->truth[layout.qpsk] = VERDICT__LICIT_QPSK;
    window->truth[layout.jammer] = with_jammer(window->truth[layout.jammer]);
}

static void render_shuffled(Window *window, Waveform jamming, Water water, double snr_db,
                            Random *random) {
    render(window, shuffled_layout(window->subbands, random), jamming, water, snr_db, random);
}

void reference_render(Window *window, Layout layout, double snr_db, Random *random) {
    render(window, layout, WAVEFORM__TONE, WATER_IDEAL, snr_db, random);
}

void scene_reference(Window *window, double snr_db, Random *random) {
    render_shuffled(window, WAVEFORM__TONE, WATER_IDEAL, snr_db, random);
}

void scene_noise_jammer(Window *window, double snr_db, Random *random) {
    render_shuffled(window, WAVEFORM__NOISE, WATER_IDEAL, snr_db, random);
}

void scene_chirp_jammer(Window *window, double snr_db, Random *random) {
    render_shuffled(window, WAVEFORM__CHIRP, WATER_IDEAL, snr_db, random);
}

void scene_ocean_mix(Window *window, double snr_db, Random *random) {
    render_shuffled(window, WAVEFORM__TONE, WATER_OCEAN, snr_db, random);
}
