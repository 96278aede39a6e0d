#include "lib/core/memory.h"
#include "lib/learning/exp3.h"
#include "lib/learning/hmm.h"
#include "lib/learning/ranking.h"

#include <criterion/criterion.h>
#include <math.h>

static const Hmm truth = {0.2, 0.1, 0.15, 0.1, 2.0 / 3};

static bool *draw_readings(const Hmm *hmm, size_t count, Random *random) {
    bool *read_busy = NEW_ARRAY(bool, count), idle = random_chance(random, hmm->starts_idle);
    for (size_t t = 0; t < count; t++) {
        read_busy[t] = random_chance(random, idle ? hmm->false_alarm : 1 - hmm->miss);
        idle = random_chance(random, idle ? 1 - hmm->idle_to_busy : hmm->busy_to_idle);
    }
    return read_busy;
}

static double mean_error(const Hmm *a, const Hmm *b) {
    return (fabs(a->busy_to_idle - b->busy_to_idle) + fabs(a->idle_to_busy - b->idle_to_busy) +
            fabs(a->false_alarm - b->false_alarm) + fabs(a->miss - b->miss)) /
           4;
}

Test(hmm, beliefs_follow_bayes) {
    cr_expect_float_eq(idle_share(0.2, 0.1), 2.0 / 3, 1e-15);
    // (2/3 * 0.85) / (2/3 * 0.85 + 1/3 * 0.1) = 17/18, and then 17/18 * 0.9 + 1/18 * 0.2.
    cr_expect_float_eq(hmm_observe(&truth, 2.0 / 3, false), 17.0 / 18, 1e-15);
    cr_expect_float_eq(hmm_observe(&truth, 2.0 / 3, true), 0.25, 1e-15);
    cr_expect_float_eq(hmm_advance(&truth, 17.0 / 18), 15.5 / 18, 1e-15);
}

// Expected counts by their definition: a sum over every path of hidden states.
typedef struct {
    double likelihood, first_idle;
    double moves[2][2], reads[2][2]; // [idle][next idle]; [idle][read busy]
} Expected;

static Expected enumerate_paths(const Hmm *hmm, const bool *read_busy, unsigned count) {
    Expected sums = {0};
    for (unsigned path = 0; path < 1U << count; path++) {
        double weight = 1, idle_chance = hmm->starts_idle;
        for (unsigned t = 0; t < count; t++) {
            bool idle = path >> t & 1;
            double busy_reading = idle ? hmm->false_alarm : 1 - hmm->miss;
            weight *= (idle ? idle_chance : 1 - idle_chance) *
                      (read_busy[t] ? busy_reading : 1 - busy_reading);
            idle_chance = idle ? 1 - hmm->idle_to_busy : hmm->busy_to_idle;
        }
        sums.likelihood += weight;
        sums.first_idle += weight * (path & 1);
        for (unsigned t = 0; t < count; t++) {
            sums.reads[path >> t & 1][read_busy[t]] += weight;
            if (t + 1 < count)
                sums.moves[path >> t & 1][path >> (t + 1) & 1] += weight;
        }
    }
    return sums;
}

static double share(const double *pair, int which) {
    return pair[which] / (pair[0] + pair[1]);
}

Test(hmm, one_pass_of_baum_welch_matches_a_sum_over_all_paths) {
    const bool read_busy[] = {0, 0, 1, 0, 1, 1, 1, 0, 1, 0};
    Random random = random_from_number(1, "paths", 0);
    for (int trial = 0; trial < 20; trial++) {
        Hmm hmm = hmm_random(&random);
        Expected sums = enumerate_paths(&hmm, read_busy, COUNT(read_busy));
        cr_expect_float_eq(hmm_log_likelihood(&hmm, read_busy, COUNT(read_busy)),
                           log(sums.likelihood), 1e-9);
        double log_likelihood = hmm_reestimate(&hmm, read_busy, COUNT(read_busy));
        cr_expect_float_eq(log_likelihood, log(sums.likelihood), 1e-9);
        Hmm expected = {share(sums.moves[0], 1), share(sums.moves[1], 0), share(sums.reads[1], 1),
                        share(sums.reads[0], 0)};
        cr_expect_float_eq(mean_error(&hmm, &expected), 0, 1e-4);
        cr_expect_float_eq(hmm.starts_idle, sums.first_idle / sums.likelihood, 1e-4);
    }
}

Test(hmm, a_long_record_does_not_underflow) {
    enum { READINGS = 100000 };
    bool *read_busy = NEW_ARRAY(bool, READINGS);
    Hmm coin = {0.3, 0.4, 0.5, 0.5, 0.5};
    cr_expect_float_eq(hmm_log_likelihood(&coin, read_busy, READINGS), READINGS * log(0.5), 1e-6);
    free(read_busy);
}

Test(hmm, the_fit_finds_known_parameters) {
    enum { READINGS = 10000 };
    for (uint64_t seed = 1; seed <= 5; seed++) {
        Random random = random_from_number(seed, "fit", 0);
        bool *read_busy = draw_readings(&truth, READINGS, &random);
        Hmm fitted =
            hmm_baum_welch(hmm_genetic_search(read_busy, READINGS, &random), read_busy, READINGS);
        cr_expect_lt(mean_error(&fitted, &truth), 0.02);
        free(read_busy);
    }
}

Test(hmm, swapped_states_are_swapped_back) {
    Random random = random_from_number(1, "swap", 0);
    bool *read_busy = draw_readings(&truth, 10000, &random);
    Hmm fitted = hmm_baum_welch((Hmm){0.1, 0.2, 0.9, 0.85, 0.3}, read_busy, 10000);
    cr_expect_lt(mean_error(&fitted, &truth), 0.02);
    free(read_busy);
}

Test(hmm, any_record_gives_probabilities) {
    Random random = random_from_number(1, "degenerate", 0);
    for (size_t count = 1; count < 40; count++) {
        bool read_busy[40];
        for (size_t t = 0; t < count; t++)
            read_busy[t] = count % 3 == 2 ? t % 2 : count % 3;
        Hmm fitted =
            hmm_baum_welch(hmm_genetic_search(read_busy, count, &random), read_busy, count);
        double values[] = {fitted.busy_to_idle, fitted.idle_to_busy, fitted.false_alarm,
                           fitted.miss};
        for (size_t i = 0; i < COUNT(values); i++)
            cr_expect(values[i] > 0 && values[i] < 1);
    }
}

Test(exp3, two_steps_worked_on_paper) {
    Exp3 *exp3 = exp3_create(2, 0.2);
    // The estimate is 1 / 0.5, so w0 = exp(0.2 * 2 / 2) = 1.221403.
    exp3_reward(exp3, 0, 1);
    cr_expect_float_eq(exp3_probabilities(exp3)[0], 0.539867, 1e-6);
    // The estimate is 0.5 / 0.460133, so w1 = exp(0.108664) = 1.114788.
    exp3_reward(exp3, 1, 0.5);
    cr_expect_float_eq(exp3_probabilities(exp3)[1], 0.481746, 1e-6);
    exp3_destroy(exp3);
}

Test(exp3, exploration_follows_theorem_2_and_is_capped) {
    cr_expect_float_eq(exp3_best_exploration(8, 10000), 0.031115, 1e-6);
    cr_expect_eq(exp3_best_exploration(8, 2), 1);
}

Test(exp3, weights_stay_finite_and_a_lost_arm_can_come_back) {
    Exp3 *exp3 = exp3_create(2, 0.5);
    for (int i = 0; i < 10000; i++)
        exp3_reward(exp3, 0, 1);
    cr_expect_float_eq(exp3_probabilities(exp3)[0], 0.75, 1e-12);
    for (int i = 0; i < 10000; i++)
        exp3_reward(exp3, 1, 1);
    cr_expect_float_eq(exp3_probabilities(exp3)[1], 0.75, 1e-12);
    exp3_destroy(exp3);
}

Test(ranking, ties_go_to_the_lowest_and_ranks_wrap) {
    const double scores[] = {1, 3, 1, 3, 2};
    const unsigned expected[] = {1, 3, 4, 0, 2, 1};
    for (unsigned rank = 0; rank < COUNT(expected); rank++)
        cr_expect_eq(ranked(scores, COUNT(scores), rank), expected[rank]);
}
