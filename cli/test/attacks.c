#include "cli/test/attacks.h"

#include "channel-emu/output/results.h"
#include "cli/launch/private_folder.h"
#include "cli/sweep/player.h"
#include "lib/core/json.h"
#include "sim/attack/attack.h"

static TestCase judge(const char *name, const Expectation *expectation, const json_t *findings) {
    const AttackSpec *spec = &expectation->attack;
    bool halves = isnan(spec->budget_db);
    const json_t *found = halves ? json_object_get(findings, "budget_db")
                                 : json_object_get(json_object_get(findings, "with"), "mean");
    bool met = json_is_number(found) && expectation_holds(expectation, json_number_value(found));
    char *title = halves ? text_format("the least budget that halves %s from %g m", spec->metric,
                                       spec->standoff_m)
                         : text_format("%s under the worst jammer of %g dB from %g m", spec->metric,
                                       spec->budget_db, spec->standoff_m);
    TestCase test = {name, title,
                     text_format("  %-6s %s = %.6g%s\n         %s\n", met ? "ok" : "MISSED", title,
                                 json_is_number(found) ? json_number_value(found) : NAN,
                                 halves ? " dB" : "", text_at(findings, "jammer")),
                     met ? STATUS_OK : STATUS_MISSED};
    fputs(test.message, stdout);
    return test;
}

bool attacks_judge(const char *name, const Scenario *scenario, Names settings, const char *parent,
                   TestCases *cases, Error *error) {
    PrivateFolder scratch = {0};
    bool done =
        parent || !scenario->attacks.count || private_folder_create(&scratch, NULL, NULL, error);
    bool has_scratch = done && scratch.path;
    for (size_t i = 0; done && i < scenario->attacks.count; i++) {
        const Expectation *expectation = &scenario->attacks.items[i];
        char *folder = results_new_folder(parent ?: scratch.path, scenario, error);
        json_t *findings = folder ? attack_run(&(Attack){name, settings, expectation->attack,
                                                         folder, sweep_play_all, &(SweepLaunch){0}},
                                               error)
                                  : NULL;
        done = findings;
        if (done)
            *APPEND(*cases) = judge(name, expectation, findings);
        if (done && parent)
            printf("  Results are in %s.\n", folder);
        json_decref(findings);
        free(folder);
    }
    if (has_scratch)
        private_folder_remove(&scratch);
    return done;
}
