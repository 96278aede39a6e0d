// seajam sweep
#include "cli/commands.h"
#include "cli/sweep/batch.h"
#include "cli/sweep/grid.h"
#include "cli/sweep/merge.h"
#include "lib/core/file.h"
#include "lib/core/option.h"
#include "lib/report/output.h"

typedef struct {
    const char *scenario, *folder;
    Settings settings;
    Design design;
    Shard shard;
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
    Error error;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->settings;
        return 0;
    case VARY:
        if (!design_vary(&options->design, value, &error))
            argp_error(state, "%s", error.text);
        return 0;
    case SEEDS:
        options->design.seeds = option_whole_number(state, "--seeds", value, 1, RUN_LIMIT);
        return 0;
    case 'o':
        options->folder = value;
        return 0;
    case 'j':
        options->jobs = option_whole_number(state, "--jobs", value, 1, JOB_LIMIT);
        return 0;
    case SHARD:
        options->shard = parse_shard(state, value);
        return 0;
    case ARGP_KEY_END:
        if (!options->folder || !*options->folder)
            argp_error(state, "name a folder for the results, with --out DIR");
        return 0;
    default:
        return parse_scenario_argument(key, value, state, &options->scenario);
    }
}

typedef struct {
    Grid grid;
    LIST(uint32_t) pending; // runs
    FILE *journal;
} Sweep;

static bool can_shard(const Options *options, Error *error) {
    return options->shard.count == 1 || !options->design.seed_drawn ||
           FAIL(error, STATUS_BAD_INPUT,
                "with `seed: random` each shard would draw its own; give all of them one, such as "
                "this fresh one: --seed %s",
                seed_text(options->design.first_seed).digits);
}

static bool resume(const Sweep *sweep, const Journals *found, const char *folder, Error *error) {
    if (!found->rows || grid_resume(&sweep->grid, &found->design, error))
        return true;
    error_prefix(error, "%s", folder);
    return false;
}

static bool find_pending(Sweep *sweep, const Options *options, Error *error) {
    Journals found = {0};
    bool usable = journals_add_folder(&found, options->folder, error) &&
                  resume(sweep, &found, options->folder, error) &&
                  merge_check_folder(options->folder, &found, error);
    size_t runs = usable ? design_runs(&options->design) : 0, done = 0;
    for (size_t run = options->shard.index; run < runs; run += options->shard.count) {
        if (found.rows && found.rows[run])
            done++;
        else
            *APPEND(sweep->pending) = run;
    }
    if (done)
        fprintf(stderr, "Resuming: %zu of %zu runs are done\n", done, done + sweep->pending.count);
    journals_release(&found);
    return usable;
}

static bool play(void *context, size_t task, void *row, Error *error) {
    const Sweep *sweep = context;
    return grid_play(&sweep->grid, sweep->pending.items[task], row, error);
}

static bool record(void *context, size_t task, const void *row, Error *error) {
    (void)task;
    return journal_append(((Sweep *)context)->journal, row, error);
}

static bool play_pending(Sweep *sweep, const Options *options, Error *error) {
    sweep->journal = journal_open(options->folder, options->shard, &options->design, error);
    if (!sweep->journal)
        return false;
    Batch batch = {
        "Sweeping", sweep->pending.count, grid_row_size(&sweep->grid), options->jobs, sweep, play,
        record};
    if (batch_run(&batch, error))
        return file_close(sweep->journal, "the sweep's journal", error);
    fclose(sweep->journal);
    fputs("The finished runs are saved, and the same command resumes.\n", stderr);
    return false;
}

static bool conclude(Options *options, Error *error) {
    if (options->shard.count == 1)
        return merge_folders((Names){&options->folder, 1}, error);
    printf("Shard %u/%u is done. When all are, merge them with `seajam report`.\n",
           options->shard.index, options->shard.count);
    return true;
}

bool command_sweep(int argc, char **argv, Error *error) {
    const struct argp parser = {
        option_list, parse_option, "SCENARIO --out DIR",
        "Runs every combination of the --vary values with every seed, inline and on all cores. It "
        "writes DIR/results.csv, with a row a run, and DIR/report.html.",
        (const struct argp_child[]){{&settings_parser}, {0}}};
    Options options = {.design.seeds = DEFAULT_SEEDS, .shard = {0, 1}};
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    Sweep sweep = {0};
    bool done =
        grid_open(&sweep.grid, &options.design, options.scenario, &options.settings, error) &&
        can_shard(&options, error) && output_prepare_folder(options.folder, error) &&
        find_pending(&sweep, &options, error) && play_pending(&sweep, &options, error) &&
        conclude(&options, error);
    free(sweep.pending.items);
    grid_release(&sweep.grid);
    design_release(&options.design);
    settings_release(&options.settings);
    return done;
}
