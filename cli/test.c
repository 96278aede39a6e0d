// seajam test
#include "channel-emu/metrics/metrics.h"
#include "channel-emu/output/printout.h"
#include "cli/commands.h"
#include "cli/junit.h"
#include "cli/launch/launch.h"
#include "cli/scenarios.h"
#include "lib/core/clock.h"
#include "lib/core/interrupt.h"

typedef struct {
    Names scenarios;
    Settings settings;
    Launch how;
    const char *junit;
} Options;

static const struct argp_option option_list[] = {
    {"junit", 'j', "FILE", 0, "Also write the results as JUnit XML"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state) {
    Options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->settings;
        state->child_inputs[1] = &options->how;
        return 0;
    case 'j':
        options->junit = value;
        return 0;
    case ARGP_KEY_ARGS:
        options->scenarios =
            (Names){(const char **)state->argv + state->next, state->argc - state->next};
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name one or more scenarios");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

// Adds one run's values to the means. A run with nothing to measure makes a mean NaN.
static void add_values(const Scenario *scenario, const json_t *summary, int64_t run,
                       double *means) {
    for (size_t i = 0; i < scenario->expectations.count; i++) {
        const json_t *value =
            json_object_get(json_array_get(json_object_get(summary, "expectations"), i), "value");
        // A running mean, so that equal values give exactly that value.
        if (run < scenario->expectations.items[i].seeds)
            means[i] += ((json_is_number(value) ? json_number_value(value) : NAN) - means[i]) /
                        (double)(run + 1);
    }
}

// A loss is expected if it counts towards an expectation on `metric`, which then judges it.
static bool is_expected(const Scenario *scenario, const char *metric, const json_t *absence,
                        int64_t run) {
    int64_t lost_slot = json_integer_value(json_object_get(absence, "from_slot"));
    const json_t *return_slot = json_object_get(absence, "to_slot");
    EACH (expectation, scenario->expectations)
        if (strcmp(expectation->metric, metric) == 0 && run < expectation->seeds &&
            lost_slot < expectation->to_slot &&
            (json_is_null(return_slot) ||
             json_integer_value(return_slot) >= expectation->from_slot))
            return true;
    return false;
}

static TestCase report_loss(const char *suite, const Scenario *scenario, const char *metric,
                            const json_t *absence, int64_t run) {
    const char *actor = json_string_value(json_object_get(absence, "actor"));
    long slot = json_integer_value(json_object_get(absence, "from_slot"));
    SeedText seed = seed_text(scenario->seed);
    TestCase test = {
        suite, text_format("%s is present in slot %ld with seed %s", actor, slot, seed.digits),
        text_format("  LOST   %s (slot %ld, seed %s); if that is meant, expect "
                    "{metric: %s, min: 1, seeds: %ld}\n",
                    json_string_value(json_object_get(absence, "cause")), slot, seed.digits, metric,
                    (long)run + 1),
        STATUS_FAILED};
    fputs(test.message, stdout);
    return test;
}

// What is measured without an actor says nothing of the scenario as it was written.
static void judge_losses(const char *suite, const Scenario *scenario, const json_t *summary,
                         int64_t run, TestCases *cases) {
    size_t index;
    const json_t *absence;
    json_array_foreach (json_object_get(summary, "absences"), index, absence) {
        const char *name = json_string_value(json_object_get(absence, "actor"));
        const ActorSpec *actor = &scenario->actors.items[scenario_find(scenario, name)];
        char *metric = text_format("%s.%s.absent_slots", role_section(actor->role), actor->entry);
        if (!is_expected(scenario, metric, absence, run))
            *APPEND(*cases) = report_loss(suite, scenario, metric, absence, run);
        free(metric);
    }
}

// Runs as many seeds, from the scenario's own, as any expectation asks for. It gives the summary's
// `expectations`, each with its mean as its value, and adds a case for each unexpected loss.
static json_t *measure(const char *suite, Scenario *scenario, const Launch *how, TestCases *cases,
                       Error *error) {
    Seed first_seed = scenario->seed;
    int64_t runs = 1;
    EACH (expectation, scenario->expectations)
        runs = later(runs, expectation->seeds);
    double *means = NEW_ARRAY(double, scenario->expectations.count);
    json_t *summary = NULL;
    bool done = true;
    for (int64_t run = 0; done && run < runs; run++) {
        json_decref(summary);
        scenario_reseed(scenario, seed_plus(first_seed, run));
        done = launch(scenario, how, &summary, error);
        add_values(scenario, summary, run, means);
        if (done)
            judge_losses(suite, scenario, summary, run, cases);
    }
    json_t *results = done ? json_incref(json_object_get(summary, "expectations")) : NULL;
    for (size_t i = 0; done && i < scenario->expectations.count; i++) {
        bool met =
            !isnan(means[i]) && expectation_holds(&scenario->expectations.items[i], means[i]);
        json_object_set_new(json_array_get(results, i), "value", number_or_null(means[i]));
        json_object_set_new(json_array_get(results, i), "met", json_boolean(met));
    }
    json_decref(summary);
    free(means);
    return results;
}

static TestCase report(const char *suite, const Expectation *expectation, const json_t *result) {
    TestCase test = {suite, text_format("%s in slots [%ld, %ld)", expectation->metric,
                                        (long)expectation->from_slot, (long)expectation->to_slot)};
    test.status = json_is_true(json_object_get(result, "met"))     ? STATUS_OK
                  : json_is_null(json_object_get(result, "value")) ? STATUS_BAD_INPUT
                                                                   : STATUS_MISSED;
    size_t size;
    FILE *line = open_memstream(&test.message, &size);
    printout_expectation(line, result);
    fclose(line);
    fputs(test.message, stdout);
    return test;
}

static Scenario *open_test(const char *name, const Options *options, Error *error) {
    Scenario *scenario = scenario_open(name, &options->settings, error);
    if (!scenario ||
        ((scenario->expectations.count ||
          FAIL(error, STATUS_BAD_INPUT, "%s: it has no `expect`, so it tests nothing", name)) &&
         (!scenario->endless ||
          FAIL(error, STATUS_BAD_INPUT, "%s: an endless run cannot be judged", name))))
        return scenario;
    scenario_destroy(scenario);
    return NULL;
}

static void test_scenario(const char *name, const Options *options, TestCases *cases) {
    puts(name);
    fflush(stdout);
    Error error;
    Scenario *scenario = open_test(name, options, &error);
    json_t *results = scenario ? measure(name, scenario, &options->how, cases, &error) : NULL;
    if (!results) {
        error_report(&error);
        *APPEND(*cases) =
            (TestCase){name, text_format("runs"), text_format("%s", error.text), error.status};
    }
    for (size_t i = 0; results && i < scenario->expectations.count; i++)
        *APPEND(*cases) =
            report(name, &scenario->expectations.items[i], json_array_get(results, i));
    json_decref(results);
    scenario_destroy(scenario);
}

bool command_test(int argc, char **argv, Error *error) {
    static const char *const verdicts[] = {[STATUS_MISSED] = "an expectation was missed",
                                           [STATUS_BAD_INPUT] = "a scenario could not be judged",
                                           [STATUS_FAILED] = "a run failed, or lost an actor"};
    const struct argp parser = {
        option_list, parse_option, "SCENARIO...",
        "Runs each scenario and judges its `expect`. The exit status is 1 if one is missed.",
        (const struct argp_child[]){{&settings_parser}, {&launch_parser}, {0}}};
    Options options = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &options);

    interrupt_catch();
    TestCases cases = {0};
    for (size_t i = 0; i < options.scenarios.count && !interrupt_cause(); i++)
        test_scenario(options.scenarios.items[i], &options, &cases);
    bool written = !options.junit || junit_write(options.junit, &cases, error);

    Status worst = interrupt_cause() ? STATUS_FAILED : STATUS_OK;
    size_t passed = 0;
    EACH (test, cases) {
        worst = test->status > worst ? test->status : worst;
        passed += test->status == STATUS_OK;
        free(test->name);
        free(test->message);
    }
    printf("%zu passed, %zu failed\n", passed, cases.count - passed);
    fflush(stdout);
    free(cases.items);
    settings_release(&options.settings);
    return written && (worst == STATUS_OK || FAIL(error, worst, "%s", verdicts[worst]));
}
