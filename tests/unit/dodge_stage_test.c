// `dodge` on the real emulator, against opponents that only a test can field.
#include "tests/support/informants.h"
#include "tests/support/rivals.h"

#include <criterion/criterion.h>

enum { SEEDS = 3 };

static double informed_by(Informant one, Informant other) {
    return stage_mean((Cast){"reference", "dodge", .informants = {one, other}}, SEEDS);
}

static const Informant nobody = {0}, honest = {"honest", truthful};

Test(dodge_stage, the_spy_leaves_it_over_a_third_of_the_slots) {
    double throughput = stage_mean((Cast){"reference", "dodge", .rival = spy}, SEEDS);
    cr_expect_geq(throughput, 0.35);
    cr_expect_leq(throughput, 0.5, "a spy this harmless is broken");
}

// Without its mirror it keeps 0.42.
Test(dodge_stage, its_mirror_wins_frames_back_from_a_learner) {
    Cast cast = {"reference", "dodge", "jammers.intruder.strategy=learner"};
    cr_expect_gt(stage_mean(cast, SEEDS), 0.435);
}

Test(dodge_stage, it_beats_mab_aca_against_every_unseen_jammer) {
    for (size_t i = 0; i < COUNT(unseen_rivals); i++) {
        Rival *rival = unseen_rivals[i].rival;
        cr_expect_gt(stage_mean((Cast){"reference", "dodge", .rival = rival}, 1),
                     stage_mean((Cast){"reference", "mab-aca", .rival = rival}, 1), "%s",
                     unseen_rivals[i].name);
    }
}

Test(dodge_stage, a_bad_sniffer_costs_under_two_hundredths) {
    double alone = informed_by(nobody, nobody);
    for (size_t i = 0; i < COUNT(bad_informants); i++)
        cr_expect_gt(informed_by(bad_informants[i], nobody), alone - 0.02, "%s",
                     bad_informants[i].name);
}

Test(dodge_stage, a_truthful_sniffer_helps_even_if_late_or_beside_a_liar) {
    double alone = informed_by(nobody, nobody);
    cr_expect_gt(informed_by(honest, nobody), alone + 0.06);
    cr_expect_gt(informed_by((Informant){"late", truthful, .late_by = 1}, nobody), alone + 0.02);
    cr_expect_gt(informed_by((Informant){"liar", replaying}, honest), alone + 0.03);
}
