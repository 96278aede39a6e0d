#include "lib/core/memory.h"
#include "lib/signals/arrays.h"
#include "lib/signals/sampling.h"
#include "lib/signals/window.h"

#include <criterion/criterion.h>

enum { LENGTH = 4096, BINS = LENGTH / 2, WINDOWS = 40 };

typedef struct {
    double bins[BINS];      // the mean power in each, under a Hann window
    double samples[LENGTH]; // the mean square of each
} Powers;

static Powers measure(Signal signal, const double *noise, size_t noise_count) {
    Powers powers = {0};
    Random random = random_from_number(1, "signals", 0);
    Synthesiser *synthesiser = synthesiser_create(LENGTH);
    RealFft *fft = real_fft_create(LENGTH);
    for (int window = 0; window < WINDOWS; window++) {
        Emission emission = signal_emission(&signal, &random);
        if (signal.power > 0)
            synthesiser_add(synthesiser, &emission, &random);
        synthesiser_add_noise(synthesiser, noise, noise_count, &random);
        synthesiser_finish(synthesiser, fft->samples);
        for (int i = 0; i < LENGTH; i++) {
            powers.samples[i] += pow(fft->samples[i], 2) / WINDOWS;
            fft->samples[i] *= pow(sin(M_PI * i / LENGTH), 2) / sqrt(3.0 / 8);
        }
        real_fft_forward(fft);
        for (int bin = 0; bin < BINS; bin++)
            powers.bins[bin] += 2.0 * power_of(fft->bins[bin]) / LENGTH / LENGTH / WINDOWS;
    }
    real_fft_destroy(fft);
    synthesiser_destroy(synthesiser);
    return powers;
}

static double between(const Powers *powers, double low, double high) {
    double sum = 0;
    for (int bin = (int)(low * LENGTH); bin < (int)(high * LENGTH); bin++)
        sum += powers->bins[bin];
    return sum;
}

Test(synthesis, every_waveform_has_its_power_within_its_range) {
    for (int waveform = WAVEFORM__QPSK; waveform <= WAVEFORM__SPREAD; waveform++) {
        Powers powers = measure((Signal){waveform, 0.2, 0.3, -1e4, 1e4, 3}, NULL, 0);
        cr_expect_float_eq(between(&powers, 0.195, 0.305), 3, 0.1, "waveform %d", waveform);
        cr_expect_lt(between(&powers, 0, 0.19) + between(&powers, 0.31, 0.5), 0.02);
    }
}

// At 0.05 baud the spectrum is flat out to 0.65 × 0.025, halved at 0.025, and gone at 1.35 × 0.025.
Test(synthesis, psk_has_the_raised_cosine_spectrum) {
    Powers powers = measure((Signal){WAVEFORM__QPSK, 0.2, 0.3, -1e4, 1e4, 1}, NULL, 0);
    cr_expect_float_eq(between(&powers, 0.235, 0.265), 0.03 / 0.05, 0.03);
    cr_expect_float_eq(between(&powers, 0.27, 0.28), 0.5 * 0.01 / 0.05, 0.015);
    cr_expect_lt(between(&powers, 0.287, 0.5), 1e-4);
}

Test(synthesis, a_signal_is_heard_only_while_it_lasts) {
    Powers powers = measure((Signal){WAVEFORM__TONE, 0.2, 0.3, 1000, 3000, 1}, NULL, 0);
    for (int i = 0; i < LENGTH; i++) {
        if (i > 1050 && i < 2950)
            cr_assert_float_eq(powers.samples[i], 1, 0.5, "sample %d", i);
        else if (i < 950 || i > 3050)
            cr_assert_lt(powers.samples[i], 0.01, "sample %d", i);
    }
}

Test(synthesis, what_lies_outside_the_band_is_not_folded_in) {
    Powers half = measure((Signal){WAVEFORM__NOISE, 0.45, 0.55, -1e4, 1e4, 1}, NULL, 0);
    cr_expect_float_eq(between(&half, 0, 0.5), 0.5, 0.03);
    Powers none = measure((Signal){WAVEFORM__QPSK, -0.2, -0.1, -1e4, 1e4, 1}, NULL, 0);
    cr_expect_eq(between(&none, 0, 0.5), 0);
}

Test(synthesis, an_echo_has_its_own_doppler) {
    Random random = random_from_number(1, "echo", 0);
    Synthesiser *synthesiser = synthesiser_create(LENGTH);
    RealFft *fft = real_fft_create(LENGTH);
    Emission tone = {FORM_TONE, 1000.0 / LENGTH, 0.02, .power = 2, .start = -1e4, .end = 1e4};
    tone.echoes[tone.echo_count++] = (Echo){0.5, 100, .shift = 3.0 / LENGTH};
    synthesiser_add(synthesiser, &tone, &random);
    synthesiser_finish(synthesiser, fft->samples);
    real_fft_forward(fft);
    cr_expect_float_eq(cabsf(fft->bins[1000]) / LENGTH, 1, 0.01);
    cr_expect_float_eq(cabsf(fft->bins[1003]) / LENGTH, 0.5, 0.01);
    real_fft_destroy(fft);
    synthesiser_destroy(synthesiser);
}

Test(synthesis, noise_has_the_power_asked_for_in_each_part) {
    const double noise[] = {4, 1, 0.01, 2};
    Powers powers = measure((Signal){0}, noise, 4);
    for (int part = 0; part < 4; part++)
        cr_expect_float_eq(between(&powers, part / 8.0 + 0.002, (part + 1) / 8.0 - 0.002),
                           noise[part] * (1 - 0.032), 0.04 * noise[part]);
}

Test(window, lengths_are_fast_and_give_about_400_bins_a_subband) {
    cr_expect_eq(window_length(5), 4096);
    for (unsigned subbands = 1; subbands <= SUBBAND_LIMIT; subbands++) {
        size_t rest = window_length(subbands), bins = rest / 2 / subbands;
        cr_assert(bins >= 400 && bins <= 450, "%u sub-bands", subbands);
        for (size_t factor = 2; factor <= 5; factor++)
            while (rest % factor == 0)
                rest /= factor;
        cr_assert_eq(rest, 1);
    }
}

Test(sampling, each_time_is_equally_likely_and_none_repeats) {
    enum { TIMES = 10, DRAWS = 20000 };
    Random random = random_from_number(1, "sampling", 0);
    double shares[TIMES] = {0};
    for (int draw = 0; draw < DRAWS; draw++) {
        uint32_t indices[TIMES];
        cr_assert_eq(sampling_draw(TIMES, 0.3, &random, indices), 3);
        cr_assert(indices[0] < indices[1] && indices[1] < indices[2] && indices[2] < TIMES);
        for (int i = 0; i < 3; i++)
            shares[indices[i]] += 1.0 / DRAWS;
    }
    for (int time = 0; time < TIMES; time++)
        cr_expect_float_eq(shares[time], 0.3, 0.012);
}

Test(arrays, phasors_agree_with_libm) {
    for (int i = -3000; i < 3000; i++)
        cr_assert_lt(cabs(phasor(i * 0.0137) - cexp(2 * M_PI * I * i * 0.0137)), 1e-6);
}

Test(arrays, a_quantile_has_its_rank_among_values_with_ties) {
    Random random = random_from_number(1, "quantiles", 0);
    for (size_t count = 1; count < 60; count++) {
        float values[60];
        for (size_t i = 0; i < count; i++)
            values[i] = random_below(&random, 12);
        double share = random_uniform(&random);
        float quantile = array_quantile(values, count, share);
        size_t under = 0, at_most = 0, rank = (size_t)(share * (count - 1));
        for (size_t i = 0; i < count; i++) {
            under += values[i] < quantile;
            at_most += values[i] <= quantile;
        }
        cr_assert(under <= rank && rank < at_most);
    }
}
