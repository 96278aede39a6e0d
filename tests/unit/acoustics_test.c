#include "lib/acoustics/propagation.h"
#include "lib/core/memory.h"
#include "lib/core/random.h"
#include "lib/phy/error_rates.h"

#include <criterion/criterion.h>

static const Sea calm = {1500, 1.5, 1, 0}, rough = {1500, 1.5, 10, 0.5};

static const Path at_5_km = {5000, .measured_loss_db = NAN};

// The published formulas, evaluated independently; ns-3's UAN module gives the same above 0.4 kHz.
Test(sea, holds_the_reference_values) {
    const struct {
        double khz, thorp, loss_at_5_km, calm_noise, rough_noise;
    } rows[] = {
        {0.1, 0.003199, 55.5005, 58.1987, 69.5519},  {1, 0.069004, 55.8296, 51.6811, 67.8779},
        {10, 1.187030, 61.4197, 36.8219, 53.0359},   {25, 6.104805, 86.0086, 29.3660, 45.4850},
        {50, 17.467123, 142.8202, 24.7267, 39.6368}, {100, 34.068663, 225.8279, 25.7004, 34.2035},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        double hz = 1000 * rows[i].khz;
        cr_expect_float_eq(thorp_db_per_km(hz), rows[i].thorp, 1e-6);
        cr_expect_float_eq(path_loss_db(&calm, &at_5_km, hz), rows[i].loss_at_5_km, 1e-4);
        cr_expect_float_eq(to_db(sea_noise_density(&calm, hz)), rows[i].calm_noise, 1e-4);
        cr_expect_float_eq(to_db(sea_noise_density(&rough, hz)), rows[i].rough_noise, 1e-4);
    }
}

Test(sea, range_zero_counts_as_one_metre) {
    Path path = path_between(NULL, &calm, (Position){0}, (Position){0});
    cr_expect_float_eq(path_loss_db(&calm, &path, 10000), 0.001187, 1e-6);
    cr_expect_eq(path.delay_ns, 666667);
}

Test(sea, a_narrow_channel_has_shannons_capacity) {
    // Over 10 Hz at 10 kHz: 130 dB - 61.4197 dB of loss - (36.8219 + 10) dB of noise.
    double expected = 10 * log2(1 + from_db(130 - 61.4197 - 46.8219));
    double capacity = path_capacity_bps(&calm, &at_5_km, 130, (Span){9995, 10005});
    cr_expect_float_eq(capacity, expected, 1e-3);
}

Test(receiver, holds_the_reference_bit_error_rates) {
    cr_expect_float_eq(bit_error_rate(from_db(0)), 7.865e-2, 1e-5);
    cr_expect_float_eq(bit_error_rate(from_db(6)), 2.388e-3, 1e-6);
    cr_expect_float_eq(bit_error_rate(from_db(10)), 3.872e-6, 1e-9);
}

Test(receiver, a_tone_flips_the_bits_whose_phase_it_outweighs) {
    cr_expect_float_eq(tone_bit_error_rate(from_db(6), 0, true), 2.388e-3, 1e-6);
    // With no noise, a bit flips where amplitude * cos(phase) > 1: acos(1 / amplitude) / pi.
    cr_expect_float_eq(tone_bit_error_rate(1e6, 2, true), 1.0 / 3, 0.003);
    cr_expect_float_eq(tone_bit_error_rate(1e6, 2, false), 0.25, 0.003);
    cr_expect_float_eq(tone_bit_error_rate(1e6, 0.4, true), 0, 1e-12);
    cr_expect_float_eq(tone_bit_error_rate(1e6, 1e6, true), 0.5, 0.003);
}

static double window_energy(Random *random, int samples, double power) {
    double energy = 0;
    for (int i = 0; i < samples; i++)
        energy += power * pow(random_normal(random), 2);
    return energy;
}

Test(receiver, the_energy_detector_matches_one_that_sums_samples) {
    enum { SAMPLES = 20, TRIALS = 20000 };
    const double threshold = 28.412; // the 90th percentile of chi-squared, 20 degrees of freedom
    Random random = random_from_number(1, "energy", 0);
    const double snrs[] = {1e-9, 0.3, 1, 3};
    for (size_t i = 0; i < COUNT(snrs); i++) {
        double busy = 0;
        for (int trial = 0; trial < TRIALS; trial++)
            busy += window_energy(&random, SAMPLES, 1 + snrs[i]) > threshold;
        cr_expect_float_eq(energy_busy_chance(snrs[i], SAMPLES / 2.0, 0.1), busy / TRIALS, 0.012);
    }
}
