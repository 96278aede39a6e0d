// seajam test
#include "channel-emu/output/printout.h"
#include "cli/commands.h"
#include "cli/launch/launch.h"
#include "cli/scenarios.h"
#include "cli/test/attacks.h"
#include "cli/test/suite.h"
#include "lib/core/interrupt.h"
#include "lib/core/json.h"
#include "lib/core/option.h"

#include <getopt.h>
#include <unistd.h>

enum { MOST_SEEDS = 100000 };

typedef struct {
    LIST(const char *) scenarios;
    Settings settings;
    Launch how;
    const char *junit, *out, *out_under;
    bool no_out;
    int64_t seeds;      // at least
    char *served_junit; // beside the results of a run that was served
} Options;

enum { OUT_UNDER = 0x300, NO_OUT, SERVE, SEEDS };

static const struct argp_option option_list[] = {
    {"junit", 'j', "FILE", 0, "Also write the results as JUnit XML"},
    {"out", 'o', "DIR", 0,
     "Keep the run's results here or, of several runs, under here (default: under runs/, if it has "
     "programs or --pcap)"},
    {"out-under", OUT_UNDER, "DIR", 0, "Keep each run's results in a new folder under this one"},
    {"no-out", NO_OUT, NULL, 0, "Keep no results"},
    {"seeds", SEEDS, "N", 0, "Run the programs with N seeds, from the scenario's on"},
    {"serve", SERVE, "KEY", 0,
     "For a topology: be only the emulator, with this key, and wait for the others to join"},
    {0},
};

static void check_options(const Options *options, struct argp_state *state) {
    if (!options->scenarios.count)
        argp_error(state, "name one or more scenarios");
    if (!!options->out + !!options->out_under + options->no_out > 1)
        argp_error(state, "choose one of --out, --out-under and --no-out");
    if (options->no_out && options->how.run.pcap)
        argp_error(state, "--pcap adds to the results, and --no-out keeps none");
    if (options->how.channel_key && (options->how.transport || options->scenarios.count > 1))
        argp_error(state, "--serve takes one scenario, and neither --inline nor --docker");
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
    Options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[2] = &options->settings;
        state->child_inputs[1] = &options->how;
        return 0;
    case 'j':
        options->junit = value;
        return 0;
    case 'o':
        options->out = value;
        return 0;
    case OUT_UNDER:
        options->out_under = value;
        return 0;
    case NO_OUT:
        options->no_out = true;
        return 0;
    case SEEDS:
        options->seeds = option_whole_number(state, "--seeds", value, 1, MOST_SEEDS);
        return 0;
    case SERVE:
        options->how.channel_key = value;
        return 0;
    case ARGP_KEY_ARG:
        if (!take_command(state, &options->settings))
            *APPEND(options->scenarios) = value;
        return 0;
    case ARGP_KEY_END:
        check_options(options, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

// `*folder` stays NULL if no results are to be kept. The caller frees it.
static bool choose_folder(const Suite *suite, const Options *options, char **folder, Error *error) {
    if (options->out && suite->runs == 1 && options->scenarios.count == 1) {
        *folder = text_format("%s", options->out);
        return results_prepare_folder(*folder, suite->scenario, error);
    }
    bool by_default =
        !options->no_out && (suite->scenario->programs.count || options->how.run.pcap);
    const char *parent = options->out ?: options->out_under ?: by_default ? "runs" : NULL;
    *folder = parent ? results_new_folder(parent, suite->scenario, error) : NULL;
    return *folder || !parent;
}

// An interrupt ends an endless run in good order, but no program has then been seen through.
static bool check_complete(const Scenario *scenario, const json_t *summary, Error *error) {
    const char *cause = text_at(summary, "stopped_by");
    return !cause || !scenario->programs.count || FAIL(error, STATUS_FAILED, "%s", cause);
}

// A topology's actors play one run. The other seeds give the same values inline.
static Launch launch_for(const Options *options, int64_t run) {
    Launch how = options->how;
    if (how.channel_key)
        how.transport = TRANSPORT_SERVE;
    return how.channel_key && run ? (Launch){TRANSPORT_INLINE} : how;
}

static bool play(Suite *suite, Options *options, int64_t run, Error *error) {
    Launch how = launch_for(options, run);
    if (!launch_check(suite->scenario, &how, error))
        return false;
    char *folder = NULL;
    json_t *summary = NULL;
    bool done = (options->how.channel_key && run) || choose_folder(suite, options, &folder, error);
    how.run.folder = folder;
    done = done && launch(suite->scenario, &how, &summary, error) &&
           check_complete(suite->scenario, summary, error);
    if (summary && how.channel_key) {
        printout_summary(stdout, summary, NULL);
        puts("\nThe verdict:");
        options->served_junit = folder ? text_format("%s/junit.xml", folder) : NULL;
    }
    suite_add_programs(suite, summary);
    if (done)
        suite_add_run(suite, summary, run);
    if (folder && summary)
        printf("  Results are in %s.\n", folder);
    else if (folder && !options->out)
        rmdir(folder);
    fflush(stdout);
    json_decref(summary);
    free(folder);
    return done;
}

static bool can_run_inline(const Scenario *scenario) {
    return !scenario->programs.count &&
           launch_check(scenario, &(Launch){TRANSPORT_INLINE}, &(Error){0});
}

// A served run comes last, since Compose may stop this container once the actors have left.
static bool test_runs(const char *name, Scenario *scenario, Options *options, TestCases *cases,
                      Error *error) {
    Seed first_seed = scenario->seed;
    if (scenario->seed_drawn)
        printf("  Drew the seed %s\n", seed_text(first_seed).digits);
    fflush(stdout);
    Suite suite = suite_create(name, scenario, cases);
    suite.runs = later(suite.runs, options->seeds);
    if (options->how.channel_key && !can_run_inline(scenario))
        suite.runs = 1;
    bool done = true;
    for (int64_t i = 0; done && i < suite.runs; i++) {
        int64_t run = options->how.channel_key ? (i + 1) % suite.runs : i;
        done = scenario_reseed(scenario, seed_plus(first_seed, run), error) &&
               play(&suite, options, run, error);
    }
    if (done)
        suite_add_expectations(&suite);
    suite_release(&suite);
    return done;
}

// Gives each program that would end an endless run a time to do it in. False if there is none.
static bool bound_programs(Scenario *scenario, Launch *how) {
    how->most_wall_s = ENDLESS_TIMEOUT_S;
    bool any = false;
    EACH (program, scenario->programs) {
        if (program->background || (program->plays && any_program_leads(scenario->programs)))
            continue;
        any = true;
        if (program->timeout_s || how->run.lockstep)
            continue;
        program->timeout_s = ENDLESS_TIMEOUT_S;
        tree_put_text(program->source, &scenario->memory, "timeout",
                      arena_format(&scenario->memory, "%d s", ENDLESS_TIMEOUT_S));
    }
    return any;
}

// A topology runs whatever it is given.
static bool prepare(const char *name, Scenario *scenario, Options *options, Error *error) {
    options->how.most_wall_s = 0;
    bool ends = !scenario->endless || bound_programs(scenario, &options->how);
    if (options->how.channel_key)
        return true;
    if (!scenario->expectations.count && !scenario->attacks.count && !scenario->programs.count)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: it has no `expect` and no program, so it tests nothing", name);
    return ends || FAIL(error, STATUS_BAD_INPUT,
                        "%s: an endless run cannot be judged, unless a program ends it", name);
}

static void test_scenario(const char *name, Options *options, TestCases *cases) {
    puts(name);
    fflush(stdout);
    Error error;
    Scenario *scenario = scenario_open(name, &options->settings, &error);
    if (!scenario || !prepare(name, scenario, options, &error) ||
        !test_runs(name, scenario, options, cases, &error) ||
        !attacks_judge(name, scenario, (Names){options->settings.items, options->settings.count},
                       options->out ?: options->out_under, cases, &error)) {
        error_report(&error);
        *APPEND(*cases) =
            (TestCase){name, text_format("runs"), text_format("%s", error.text), error.status};
    }
    scenario_destroy(scenario);
}

// Before argp can end the program over another option, and leave the last test's verdict in place.
static bool begin_junit(int argc, char **argv, Error *error) {
    static const struct option junit[] = {{"junit", required_argument, NULL, 'j'}, {0}};
    const char *path = NULL;
    optind = opterr = 0;
    for (int key; (key = getopt_long(argc, argv, "-j:o:", junit, NULL)) != -1;)
        path = key == 'j' ? optarg : path;
    return !path || junit_begin(path, error);
}

bool command_test(int argc, char **argv, Error *error) {
    static const char *const verdicts[] = {[STATUS_MISSED] =
                                               "an expectation was missed, or a program failed",
                                           [STATUS_BAD_INPUT] = "a scenario could not be judged",
                                           [STATUS_FAILED] = "a run failed, or lost an actor"};
    const struct argp parser = {
        option_list, parse_option, "SCENARIO... [-- COMMAND...]",
        "Runs each scenario, and judges its `expect` and its `programs`, to which a COMMAND is "
        "added. The exit status is 1 if an expectation is missed or a program fails.",
        (const struct argp_child[]){{&settings_parser}, {&launch_parser}, {&image_parser}, {0}}};
    if (!begin_junit(argc, argv, error))
        return false;
    Options options = {0};
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &options);

    interrupt_catch();
    TestCases cases = {0};
    for (size_t i = 0; i < options.scenarios.count && (!i || !interrupt_cause()); i++)
        test_scenario(options.scenarios.items[i], &options, &cases);
    const char *junit = options.junit ?: cases.count ? options.served_junit : NULL;
    bool written = !junit || junit_write(junit, &cases, error);

    // Compose signals a served run that is already over.
    Status worst = interrupt_cause() && !options.how.channel_key ? STATUS_FAILED : STATUS_OK;
    size_t passed = 0;
    EACH (test, cases) {
        worst = test->status > worst ? test->status : worst;
        passed += test->status == STATUS_OK;
        free(test->name);
        free(test->message);
        free(test->output);
    }
    printf("%zu passed, %zu failed\n", passed, cases.count - passed);
    fflush(stdout);
    free(cases.items);
    free(options.scenarios.items);
    free(options.served_junit);
    settings_release(&options.settings);
    return written && (worst == STATUS_OK || FAIL(error, worst, "%s", verdicts[worst]));
}
