#include "sim/sweep/sweep.h"

#include "channel-emu/metrics/metrics.h"
#include "lib/core/file.h"
#include "lib/core/json.h"
#include "lib/core/pool.h"
#include "lib/report/output.h"
#include "sim/sim.h"
#include "sim/sweep/curves.h"
#include "sim/sweep/results.h"

static bool can_shard(const Sweep *sweep, Error *error) {
    return sweep->shard.count == 1 || !sweep->design.seed_drawn ||
           FAIL(error, STATUS_BAD_INPUT,
                "with `seed: random` each shard would draw its own; give all of them one, such as "
                "this fresh one: --seed %s",
                seed_text(sweep->design.first_seed).digits);
}

static bool can_resume(Sweep *sweep, Error *error) {
    const Design *found = &sweep->found.design;
    if (sweep->design.seed_drawn && found->seed_drawn)
        sweep->design.first_seed = found->first_seed;
    if (design_check_same(&sweep->design, found, error))
        return true;
    error_prefix(error, "%s", sweep->folder);
    return false;
}

static bool can_use_folder(Sweep *sweep, Error *error) {
    static const char *const of_a_run[] = {"summary.json", NULL};
    static const char *const of_a_sweep[] = {"results.csv", "means.csv", "report.html", NULL};
    return output_prepare_folder(sweep->folder, error) &&
           journals_add_folder(&sweep->found, sweep->folder, error) &&
           output_is_clear(sweep->folder, of_a_run, error) &&
           (sweep->found.rows ? can_resume(sweep, error)
                              : output_is_clear(sweep->folder, of_a_sweep, error));
}

bool sweep_open(Sweep *sweep, const char *program, const char *classes, Error *error) {
    size_t runs = design_runs(&sweep->design), done = 0;
    if (runs > RUN_LIMIT)
        return FAIL(error, STATUS_BAD_INPUT, "%zu runs pass the limit of %d", runs, RUN_LIMIT);
    if (!grid_finish(&sweep->grid, program, classes, error) || !can_shard(sweep, error) ||
        !can_use_folder(sweep, error))
        return false;
    for (size_t run = sweep->shard.index; run < runs; run += sweep->shard.count) {
        if (sweep->found.rows && sweep->found.rows[run])
            done++;
        else
            *APPEND(sweep->pending) = run;
    }
    if (done)
        fprintf(stderr, "Resuming: %zu of %zu runs are done\n", done, done + sweep->pending.count);
    return (sweep->journal = journal_open(sweep->folder, sweep->shard, &sweep->design, error));
}

// Each number is written as in summary.json.
bool sweep_record(const Sweep *sweep, size_t run, json_t *summary, Error *error) {
    char *text;
    size_t size;
    FILE *row = open_memstream(&text, &size);
    fprintf(row, "%zu,%s", run, text_at(summary, "digest"));
    EACH (path, sweep->design.metrics) {
        const json_t *value = metric_at(summary, *path);
        fputc(',', row);
        if (json_is_number(value))
            json_dumpf(value, row, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
    }
    curves_write_row(row, &sweep->design, summary);
    fputc('\n', row);
    fclose(row);
    bool recorded = journal_append(sweep->journal, text, error);
    free(text);
    return recorded;
}

bool sweep_play_inline(const Scenario *scenario, json_t **summary, Error *error) {
    return sim_run(scenario, &(RunOptions){.quiet = true}, summary, error);
}

typedef struct {
    Sweep *sweep;
    SweepPlayer *play;
} Work;

static bool play_task(void *context, size_t task, void *no_result, Error *error) {
    (void)no_result;
    const Work *work = context;
    size_t run = work->sweep->pending.items[task];
    const Scenario *scenario = grid_scenario(&work->sweep->grid, run, error);
    if (!scenario)
        return false;
    json_t *summary = NULL;
    bool played = work->play(scenario, &summary, error);
    if (!played)
        grid_blame_run(&work->sweep->grid, run, error);
    played = played && sweep_record(work->sweep, run, summary, error);
    json_decref(summary);
    return played;
}

bool sweep_play(Sweep *sweep, SweepPlayer *play, unsigned jobs, Error *error) {
    Batch batch = {"Sweeping", sweep->pending.count, 0, jobs, &(Work){sweep, play}, play_task};
    void *results = batch_run(&batch, error);
    bool played = results;
    free(results);
    if (!played)
        fputs("The finished runs are saved, and the same command resumes.\n", stderr);
    return played;
}

bool sweep_conclude(Sweep *sweep, FILE *out, Error *error) {
    FILE *journal = sweep->journal;
    sweep->journal = NULL;
    if (!file_close(journal, "the sweep's journal", error))
        return false;
    if (sweep->shard.count == 1)
        return results_merge((Names){&sweep->folder, 1}, false, out, error);
    if (out)
        fprintf(out, "Shard %u/%u is done. When all are, merge them with `seajam report`.\n",
                sweep->shard.index, sweep->shard.count);
    return true;
}

void sweep_release(Sweep *sweep) {
    if (sweep->journal)
        fclose(sweep->journal);
    free(sweep->pending.items);
    journals_release(&sweep->found);
    grid_release(&sweep->grid);
    design_release(&sweep->design);
}
