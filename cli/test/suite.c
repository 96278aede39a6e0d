#include "cli/test/suite.h"

#include "channel-emu/metrics/metrics.h"
#include "channel-emu/output/printout.h"
#include "lib/core/clock.h"
#include "lib/core/json.h"

typedef struct Measure {
    double mean; // NaN if a run had nothing to measure
    int64_t runs;
    bool unfinished; // a run ended before the range did
} Measure;

Suite suite_create(const char *name, const Scenario *scenario, TestCases *cases) {
    Suite suite = {name, scenario, cases, 1,
                   .measures = NEW_ARRAY(Measure, scenario->expectations.count)};
    EACH (expectation, scenario->expectations)
        suite.runs = later(suite.runs, expectation->seeds);
    return suite;
}

void suite_release(Suite *suite) {
    json_decref(suite->results);
    free(suite->measures);
}

void suite_add_programs(Suite *suite, const json_t *summary) {
    const char *name;
    json_t *outcome;
    json_object_foreach (json_object_get(summary, "programs"), name, outcome) {
        const char *ending = text_at(outcome, "ending");
        bool failed = json_is_true(json_object_get(outcome, "failed"));
        if (!ending || (!failed && !json_is_true(json_object_get(summary, "complete"))))
            continue;
        printout_program(stdout, name, outcome);
        *APPEND(*suite->cases) = (TestCase){
            suite->name,
            text_format(suite->runs > 1 ? "program %s with seed %s" : "program %s", name,
                        seed_text(suite->scenario->seed).digits),
            text_format("program %s %s", name, ending), failed ? STATUS_MISSED : STATUS_OK,
            text_format("%s", text_at(outcome, "last_output"))};
    }
}

// A loss is expected if it counts towards an expectation on the entry's absence, which judges it.
static bool is_expected(const Scenario *scenario, const char *entry, const json_t *absence,
                        int64_t run) {
    int64_t lost_ns = to_ns(number_at(absence, "from_s"));
    const json_t *return_s = json_object_get(absence, "to_s");
    char *stem = text_format("%s.absent_", entry);
    bool expected = false;
    EACH (expectation, scenario->expectations) {
        Interval range = expectation_range(scenario, expectation);
        expected |=
            strncmp(expectation->metric, stem, strlen(stem)) == 0 && run < expectation->seeds &&
            lost_ns < range.end_ns &&
            (json_is_null(return_s) || to_ns(json_number_value(return_s)) >= range.start_ns);
    }
    free(stem);
    return expected;
}

static TestCase report_loss(const Suite *suite, const char *entry, const json_t *absence,
                            int64_t run) {
    bool in_slots = suite->scenario->counts_slots;
    double from = number_at(absence, in_slots ? "from_slot" : "from_s");
    char *when = text_format(in_slots ? "slot %.0f" : "%.10g s", from);
    SeedText seed = seed_text(suite->scenario->seed);
    TestCase test = {suite->name,
                     text_format("%s is present %s %s with seed %s", text_at(absence, "actor"),
                                 in_slots ? "in" : "at", when, seed.digits),
                     text_format("  LOST   %s (%s, seed %s); if that is meant, expect "
                                 "{metric: %s.%s, seeds: %ld}\n",
                                 text_at(absence, "cause"), when, seed.digits, entry,
                                 in_slots ? "absent_slots, min: 1" : "absent_s, min: 0",
                                 (long)run + 1),
                     STATUS_FAILED};
    fputs(test.message, stdout);
    free(when);
    return test;
}

// What is measured without an actor says nothing of the scenario as it was written.
static void add_losses(Suite *suite, const json_t *summary, int64_t run) {
    const Scenario *scenario = suite->scenario;
    size_t index;
    const json_t *absence;
    json_array_foreach (json_object_get(summary, "absences"), index, absence) {
        const char *name = text_at(absence, "actor");
        const ActorSpec *actor = &scenario->actors.items[scenario_find(scenario, name)];
        char *entry = text_format("%s.%s", role_section(actor->role), actor->entry);
        if (!is_expected(scenario, entry, absence, run))
            *APPEND(*suite->cases) = report_loss(suite, entry, absence, run);
        free(entry);
    }
}

static void add_value(Measure *measure, const json_t *result) {
    const json_t *value = json_object_get(result, "value");
    // A running mean, so that equal values give exactly that value.
    measure->mean += ((json_is_number(value) ? json_number_value(value) : NAN) - measure->mean) /
                     (double)++measure->runs;
    measure->unfinished |= json_is_null(json_object_get(result, "met"));
}

void suite_add_run(Suite *suite, const json_t *summary, int64_t run) {
    const Scenario *scenario = suite->scenario;
    json_decref(suite->results);
    suite->results = json_deep_copy(json_object_get(summary, "expectations"));
    for (size_t i = 0; i < scenario->expectations.count; i++)
        if (run < scenario->expectations.items[i].seeds)
            add_value(&suite->measures[i], json_array_get(suite->results, i));
    add_losses(suite, summary, run);
}

static TestCase report(const char *suite, const Scenario *scenario, const Expectation *expectation,
                       const Measure *measure, json_t *result) {
    const char *obstacle =
        measure->unfinished ? "The run ended before that range did."
        : measure->runs < expectation->seeds
            ? "This topology plays one seed; `seajam test --docker` plays them all."
            : NULL;
    bool judged = !obstacle && !isnan(measure->mean);
    bool met = judged && expectation_holds(expectation, measure->mean);
    json_object_set_new(result, "value", number_or_null(measure->mean));
    json_object_set_new(result, "met", obstacle ? json_null() : json_boolean(met));
    Interval range = expectation_range(scenario, expectation);
    int64_t slot_ns = scenario->timing.slot_ns;
    TestCase test = {
        suite, scenario->counts_slots
                   ? text_format("%s in slots [%ld, %ld)", expectation->metric,
                                 (long)(range.start_ns / slot_ns), (long)(range.end_ns / slot_ns))
                   : text_format("%s from %g to %g s", expectation->metric,
                                 to_seconds(range.start_ns), to_seconds(range.end_ns))};
    test.status = met ? STATUS_OK : judged ? STATUS_MISSED : STATUS_BAD_INPUT;
    size_t size;
    FILE *line = open_memstream(&test.message, &size);
    printout_expectation(line, result);
    if (obstacle)
        fprintf(line, "         %s\n", obstacle);
    fclose(line);
    fputs(test.message, stdout);
    return test;
}

void suite_add_expectations(Suite *suite) {
    for (size_t i = 0; i < suite->scenario->expectations.count; i++)
        *APPEND(*suite->cases) =
            report(suite->name, suite->scenario, &suite->scenario->expectations.items[i],
                   &suite->measures[i], json_array_get(suite->results, i));
}
