#include "lib/acoustics/fading.h"
#include "lib/core/random.h"
#include "lib/phy/error_rates.h"

#include <criterion/criterion.h>

enum { DRAWS = 200000 };

static Response response_to(const Sea *sea, Ray *rays, size_t count, double width_hz) {
    Path path = {1000, .measured_loss_db = NAN, .rays = {rays, count}};
    Response response;
    response_find(sea, &path, (Span){14000 - width_hz / 2, 14000 + width_hz / 2}, &response);
    return response;
}

static Sea sea_with(double rice) {
    return (Sea){1500, 1.5, .fading = {true, 3, 60, 1, rice}, .equaliser_s = 0.1};
}

// Four standard errors of a share that is drawn this often.
static double margin(double share) {
    return 4 * sqrt(share / DRAWS);
}

// Frames are 256 bits, with one fade each.
Test(fading, errors_match_the_closed_forms) {
    const struct {
        double rice, bits_at_10_db, frames_at_10_db, frames_at_20_db, deep_fades;
    } rows[] = {{0, 0.02327, 0.3302, 0.03984, 0.09516},
                {3, 0.007611, 0.1887, 0.009515, 0.02757},
                {10, 7.014e-4, 0.06547, 9.748e-5, 7.387e-4}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        Sea sea = sea_with(rows[i].rice);
        Response response = response_to(&sea, NULL, 0, 2000);
        double mean = 0, bits = 0, at_10_db = 0, at_20_db = 0, deep = 0;
        for (int draw = 0; draw < DRAWS; draw++) {
            double gain = fading_fast_gain(&sea.fading, &response, 7, 2.5 * draw);
            mean += gain / DRAWS;
            bits += bit_error_rate(10 * gain) / DRAWS;
            at_10_db += (1 - pow(1 - bit_error_rate(10 * gain), 256)) / DRAWS;
            at_20_db += (1 - pow(1 - bit_error_rate(100 * gain), 256)) / DRAWS;
            deep += (gain < 0.1) / (double)DRAWS;
        }
        cr_expect_float_eq(mean, 1, margin(1));
        cr_expect_float_eq(bits, rows[i].bits_at_10_db, margin(rows[i].bits_at_10_db) / 2);
        cr_expect_float_eq(at_10_db, rows[i].frames_at_10_db, margin(rows[i].frames_at_10_db));
        cr_expect_float_eq(at_20_db, rows[i].frames_at_20_db, margin(rows[i].frames_at_20_db));
        cr_expect_float_eq(deep, rows[i].deep_fades, margin(rows[i].deep_fades));
    }
}

Test(fading, the_slow_gain_is_log_normal_and_forgets_exponentially) {
    const double lags[] = {0, 0.05, 0.1, 0.25, 0.5, 1, 2, 3, 5};
    Sea sea = sea_with(0);
    Random random = random_from_number(1, "links", 0);
    double mean = 0, beyond_two_deviations = 0, covariances[COUNT(lags)] = {0};
    for (int draw = 0; draw < DRAWS; draw++) {
        uint64_t link = random_bits(&random);
        double db = to_db(fading_slow_gain(&sea.fading, link, 0));
        mean += db / DRAWS;
        beyond_two_deviations += (fabs(db) > 6) / (double)DRAWS;
        for (size_t i = 0; i < COUNT(lags); i++)
            covariances[i] += db * to_db(fading_slow_gain(&sea.fading, link, 60 * lags[i])) / DRAWS;
    }
    cr_expect_float_eq(mean, 0, 0.03);
    cr_expect_float_eq(sqrt(covariances[0]), 3, 0.03);
    cr_expect_float_eq(beyond_two_deviations, 0.0455, margin(0.0455));
    for (size_t i = 0; i < COUNT(lags); i++)
        cr_expect_float_eq(covariances[i] / 9, exp(-lags[i]), 0.035, "at %g", lags[i]);
}

// A Rayleigh power's autocorrelation is the square of its amplitude's.
Test(fading, the_fast_gain_lasts_its_correlation_time) {
    Sea sea = sea_with(0);
    Response response = response_to(&sea, NULL, 0, 2000);
    double covariance = 0;
    for (int draw = 0; draw < DRAWS; draw++)
        covariance += (fading_fast_gain(&sea.fading, &response, 7, 4.001 * draw) - 1) *
                      (fading_fast_gain(&sea.fading, &response, 7, 4.001 * draw + 1) - 1) / DRAWS;
    cr_expect_float_eq(covariance, exp(-2), 0.05);
}

// Of n equal Rayleigh rays, the power's variance is 1 if they merge, and 1/n if they are told
// apart.
Test(fading, a_wide_channel_fades_less_than_a_narrow_one) {
    Sea sea = sea_with(0);
    Ray rays[4];
    for (uint32_t i = 0; i < COUNT(rays); i++)
        rays[i] = (Ray){0.002 * i, 1e-6, 1000, .id = i};
    const double widths_hz[] = {10, 2000}, variances[] = {1, 0.25};
    for (size_t i = 0; i < COUNT(widths_hz); i++) {
        Response response = response_to(&sea, rays, COUNT(rays), widths_hz[i]);
        double variance = 0;
        for (int draw = 0; draw < DRAWS; draw++)
            variance += pow(fading_fast_gain(&sea.fading, &response, 7, 2.5 * draw) - 1, 2) / DRAWS;
        cr_expect_float_eq(variance, variances[i], 0.03);
    }
}
