// seajam attack
#include "sim/attack/attack.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/scenarios.h"
#include "cli/sweep/player.h"
#include "lib/core/json.h"
#include "lib/core/pool.h"

typedef struct {
    Attack attack;
    Settings settings;
    SweepLaunch how;
    bool halves, json;
} Options;

enum { BUDGET = 0x300, HALVE, STANDOFF, METRIC, RUNS, JSON };

static const struct argp_option option_list[] = {
    {"budget", BUDGET, "LEVEL", 0,
     "The jammer has the energy of a continuous source at this level"},
    {"halve", HALVE, NULL, 0, "In place of a budget, find the least that halves the metric"},
    {"standoff", STANDOFF, "LENGTH", 0, "It keeps this far from every node and modem"},
    {"metric", METRIC, "PATH", 0, "What to lower (default network.delivery_ratio)"},
    {"runs", RUNS, "N", 0,
     "Search with at most N runs (default 200); with --halve, for the first budget"},
    {"out", 'o', "DIR", 0, "Write the results here; the same command resumes in it"},
    {"jobs", 'j', "N", 0, "Run N at a time (default: one on each core, or one with programs)"},
    {"json", JSON, NULL, 0, "Print only what attack.json holds"},
    {0},
};

static void check_options(const Options *options, struct argp_state *state) {
    const Attack *attack = &options->attack;
    if (options->halves == !isnan(attack->spec.budget_db))
        argp_error(state, "give either --budget LEVEL or --halve");
    if (!attack->spec.standoff_m)
        argp_error(state, "say how near the jammer may come, with --standoff LENGTH");
    if (!attack->folder || !*attack->folder)
        argp_error(state, "name a folder for the results, with --out DIR");
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
    Options *options = state->input;
    AttackSpec *spec = &options->attack.spec;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->settings;
        return 0;
    case BUDGET:
        spec->budget_db = option_quantity(state, "--budget", value, UNIT_SOURCE_LEVEL, 60, 240);
        return 0;
    case HALVE:
    case JSON:
        *(key == JSON ? &options->json : &options->halves) = true;
        return 0;
    case STANDOFF:
        spec->standoff_m = option_quantity(state, "--standoff", value, UNIT_METRE, 1, 1e5);
        return 0;
    case METRIC:
        spec->metric = value;
        return 0;
    case RUNS:
        spec->runs =
            option_whole_number(state, "--runs", value, ATTACK_LEAST_RUNS, ATTACK_RUN_LIMIT);
        return 0;
    case 'o':
        options->attack.folder = value;
        return 0;
    case 'j':
        options->how.jobs = option_whole_number(state, "--jobs", value, 1, JOB_LIMIT);
        return 0;
    case ARGP_KEY_END:
        check_options(options, state);
        return 0;
    default:
        if (key == ARGP_KEY_ARG && take_command(state, &options->settings))
            return 0;
        return parse_scenario_argument(key, value, state, &options->attack.scenario);
    }
}

static double number(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void print_findings(const Options *options, const json_t *findings) {
    const json_t *with = json_object_get(findings, "with"),
                 *without = json_object_get(findings, "without");
    const char *folder = options->attack.folder;
    printf("\nThe %s is %g dB, or %.3g J. The worst jammer is\n  %s\n",
           options->halves ? "least budget that halves it" : "budget",
           number(findings, "budget_db"), number(findings, "energy_j"),
           text_at(findings, "jammer"));
    printf("On %.0f fresh seeds it leaves %s at %.4g ± %.2g, of %.4g ± %.2g.\n",
           number(findings, "fresh_seeds"), options->attack.spec.metric, number(with, "mean"),
           number(with, "ci95"), number(without, "mean"), number(without, "ci95"));
    printf("It is in %s/worst.yaml, and %s/report.html shows where the network is weak.\n", folder,
           folder);
}

bool command_attack(int argc, char **argv, Error *error) {
    const struct argp parser = {
        option_list, parse_option,
        "SCENARIO --budget LEVEL --standoff LENGTH --out DIR [-- COMMAND...]",
        "Searches for the jammer that lowers a metric most, and writes the scenario with it added "
        "as DIR/worst.yaml.",
        (const struct argp_child[]){{&settings_parser}, {0}}};
    Options options = {{.spec = {"network.delivery_ratio", NAN, .runs = ATTACK_USUAL_RUNS},
                        .play = sweep_play_all,
                        &options.how}};
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &options);
    options.attack.settings = (Names){options.settings.items, options.settings.count};
    options.attack.out = options.json ? NULL : stdout;
    json_t *findings = attack_run(&options.attack, error);
    bool done = findings;
    if (done && options.json) {
        json_write_indented(stdout, findings);
    } else if (done) {
        print_findings(&options, findings);
    }
    json_decref(findings);
    settings_release(&options.settings);
    return done;
}
