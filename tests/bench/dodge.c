// `dodge` against opponents that only a test can field. dodge.py measures the rest.
#include "tests/support/informants.h"
#include "tests/support/mixer.h"
#include "tests/support/rivals.h"

#include <math.h>
#include <stdio.h>

enum { SEEDS = 50, RIVAL_SEEDS = 20, SNIFFER_SEEDS = 10 };

static const char *const rows[] = {"none",  "static",   "random",    "myopic", "adaptive",
                                   "sweep", "follower", "predictor", "switch"};

static bool meets(const char *what, double figure, double least) {
    printf("%s: %.3f (at least %g)%s\n\n", what, figure, least, figure >= least ? "" : " MISSED");
    fflush(stdout);
    return figure >= least;
}

static bool against_unseen_jammers(void) {
    printf("Throughput over %d seeds\n%-10s mab-aca  dodge\n", RIVAL_SEEDS, "jammer");
    double their_sum = 0, our_sum = 0;
    for (size_t i = 0; i < COUNT(unseen_rivals); i++) {
        Rival *rival = unseen_rivals[i].rival;
        double theirs = stage_mean((Cast){"reference", "mab-aca", .rival = rival}, RIVAL_SEEDS);
        double ours = stage_mean((Cast){"reference", "dodge", .rival = rival}, RIVAL_SEEDS);
        printf("%-10s %7.3f %6.3f\n", unseen_rivals[i].name, theirs, ours);
        their_sum += theirs;
        our_sum += ours;
    }
    return meets("dodge over mab-aca, against unseen jammers", our_sum / their_sum, 1.25);
}

static bool against_the_kept_back_learner(void) {
    double theirs = stage_mean((Cast){"reference", "mab-aca", .rival = context_mixer}, SEEDS);
    double ours = stage_mean((Cast){"reference", "dodge", .rival = context_mixer}, SEEDS);
    printf("mab-aca against the learner that is kept back: %.3f\n", theirs);
    return meets("dodge against it", ours, 0.425);
}

static bool against_the_spy(void) {
    return meets("Against the spy", stage_mean((Cast){"reference", "dodge", .rival = spy}, SEEDS),
                 0.35);
}

static double row_with(const char *row, Informant informant) {
    char *strategy = text_format("jammers.intruder.strategy=%s", row);
    Cast cast = {"reference", "dodge", strategy, .informants = {informant}};
    if (strcmp(row, "switch") == 0)
        cast = (Cast){"vs-switch", "dodge", .informants = {informant}};
    double throughput = stage_mean(cast, SNIFFER_SEEDS);
    free(strategy);
    return throughput;
}

static bool with_bad_sniffers(void) {
    printf("Change in throughput over %d seeds\n%-10s    mean  worst row\n", SNIFFER_SEEDS,
           "sniffer");
    const size_t row_count = COUNT(rows);
    double alone[COUNT(rows)], worst_of_all = INFINITY;
    for (size_t row = 0; row < row_count; row++)
        alone[row] = row_with(rows[row], (Informant){0});
    for (size_t i = 0; i < COUNT(bad_informants); i++) {
        double sum = 0, worst = INFINITY;
        for (size_t row = 0; row < row_count; row++) {
            double change = row_with(rows[row], bad_informants[i]) - alone[row];
            sum += change;
            worst = fmin(worst, change);
        }
        printf("%-10s %+7.3f %+10.3f\n", bad_informants[i].name, sum / row_count, worst);
        worst_of_all = fmin(worst_of_all, worst);
    }
    return meets("The worst row with any bad sniffer", worst_of_all, -0.02);
}

int main(void) {
    int missed = !against_unseen_jammers();
    missed += !against_the_kept_back_learner();
    missed += !against_the_spy();
    missed += !with_bad_sniffers();
    return missed > 0;
}
