// seajam sweep
#include "cli/commands.h"
#include "cli/sweep/batch.h"
#include "cli/sweep/progress.h"
#include "lib/core/option.h"

typedef struct {
    SweepOrder order;
    unsigned jobs;
} Options;

enum { VARY = 0x300, SEEDS, SHARD, DEFAULT_SEEDS = 10 };

static const struct argp_option option_list[] = {
    {"vary", VARY, "KEY=A,B,C", 0, "Try each of these values for a key; repeat it to make a grid"},
    {"seeds", SEEDS, "N", 0, "Run each setting with N seeds, from the scenario's on (default 10)"},
    {"out", 'o', "DIR", 0, "Write the results here; the same command resumes in it"},
    {"jobs", 'j', "N", 0, "Run N at a time (default: one on each core)"},
    {"shard", SHARD, "I/N", 0, "Do only part I of N, counting from 0; `seajam report` merges them"},
    {0},
};

static Shard parse_shard(struct argp_state *state, char *text) {
    const char *index = strsep(&text, "/");
    if (!text)
        argp_error(state, "--shard takes I/N, such as 0/8");
    unsigned count = option_whole_number(state, "the N of --shard I/N", text, 1, SHARD_LIMIT);
    return (Shard){option_whole_number(state, "the I of --shard I/N", index, 0, count - 1), count};
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
    Options *options = state->input;
    SweepOrder *order = &options->order;
    Error error;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &order->settings;
        return 0;
    case VARY:
        if (!design_vary(&order->design, value, &error))
            argp_error(state, "%s", error.text);
        return 0;
    case SEEDS:
        order->design.seeds = option_whole_number(state, "--seeds", value, 1, RUN_LIMIT);
        return 0;
    case 'o':
        order->folder = value;
        return 0;
    case 'j':
        options->jobs = option_whole_number(state, "--jobs", value, 1, JOB_LIMIT);
        return 0;
    case SHARD:
        order->shard = parse_shard(state, value);
        return 0;
    case ARGP_KEY_END:
        if (!order->folder || !*order->folder)
            argp_error(state, "name a folder for the results, with --out DIR");
        return 0;
    default:
        return parse_scenario_argument(key, value, state, &order->scenario);
    }
}

static bool play(void *context, size_t task, void *row, Error *error) {
    const Sweep *sweep = context;
    return grid_play(&sweep->grid, sweep->pending.items[task], row, error);
}

static bool record(void *context, size_t task, const void *row, Error *error) {
    (void)task;
    return journal_append(((Sweep *)context)->journal, row, error);
}

static bool play_pending(Sweep *sweep, unsigned jobs, Error *error) {
    Batch batch = {"Sweeping", sweep->pending.count, grid_row_size(&sweep->grid), jobs, sweep, play,
                   record};
    if (batch_run(&batch, error))
        return true;
    fputs("The finished runs are saved, and the same command resumes.\n", stderr);
    return false;
}

bool command_sweep(int argc, char **argv, Error *error) {
    const struct argp parser = {
        option_list, parse_option, "SCENARIO --out DIR",
        "Runs every combination of the --vary values with every seed, inline and on all cores. It "
        "writes DIR/results.csv, with a row a run, and DIR/report.html.",
        (const struct argp_child[]){{&settings_parser}, {0}}};
    Options options = {{.design.seeds = DEFAULT_SEEDS, .shard = {0, 1}}};
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    Sweep sweep = {0};
    bool done = sweep_open(&sweep, &options.order, error) &&
                play_pending(&sweep, options.jobs, error) &&
                sweep_conclude(&sweep, &options.order, error);
    sweep_release(&sweep, &options.order);
    return done;
}
