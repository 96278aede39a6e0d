#include "cli/sweep/progress.h"

#include "cli/sweep/merge.h"
#include "lib/core/file.h"
#include "lib/report/output.h"

static bool can_shard(const SweepOrder *order, Error *error) {
    return order->shard.count == 1 || !order->design.seed_drawn ||
           FAIL(error, STATUS_BAD_INPUT,
                "with `seed: random` each shard would draw its own; give all of them one, such as "
                "this fresh one: --seed %s",
                seed_text(order->design.first_seed).digits);
}

static bool resume(const Sweep *sweep, const Journals *found, const char *folder, Error *error) {
    if (!found->rows || grid_resume(&sweep->grid, &found->design, error))
        return true;
    error_prefix(error, "%s", folder);
    return false;
}

static void note_precedents(Sweep *sweep, const Design *design, const char **rows) {
    for (size_t run = 0; run < design_runs(design); run++) {
        if (!rows[run])
            continue;
        int length = (int)strcspn(rows[run], ",\n");
        *APPEND(sweep->precedents) = (Precedent){run, text_format("%.*s", length, rows[run])};
        run += design->seeds - 1 - run % design->seeds;
    }
}

static bool find_pending(Sweep *sweep, const SweepOrder *order, Error *error) {
    Journals found = {0};
    bool usable = journals_add_folder(&found, order->folder, error) &&
                  resume(sweep, &found, order->folder, error) &&
                  merge_check_folder(order->folder, &found, error);
    size_t runs = usable ? design_runs(&order->design) : 0, done = 0;
    for (size_t run = order->shard.index; run < runs; run += order->shard.count) {
        if (found.rows && found.rows[run])
            done++;
        else
            *APPEND(sweep->pending) = run;
    }
    if (usable && found.rows)
        note_precedents(sweep, &order->design, found.rows);
    if (done)
        fprintf(stderr, "Resuming: %zu of %zu runs are done\n", done, done + sweep->pending.count);
    journals_release(&found);
    return usable;
}

bool sweep_open(Sweep *sweep, SweepOrder *order, Error *error) {
    return grid_open(&sweep->grid, &order->design, order->scenario, &order->settings, error) &&
           can_shard(order, error) && output_prepare_folder(order->folder, error) &&
           find_pending(sweep, order, error) &&
           (sweep->journal = journal_open(order->folder, order->shard, &order->design, error));
}

bool sweep_conclude(Sweep *sweep, const SweepOrder *order, Error *error) {
    FILE *journal = sweep->journal;
    sweep->journal = NULL;
    if (!file_close(journal, "the sweep's journal", error))
        return false;
    if (order->shard.count == 1)
        return merge_folders((Names){(const char **)&order->folder, 1}, error);
    printf("Shard %u/%u is done. When all are, merge them with `seajam report`.\n",
           order->shard.index, order->shard.count);
    return true;
}

void sweep_release(Sweep *sweep, SweepOrder *order) {
    if (sweep->journal)
        fclose(sweep->journal);
    free(sweep->pending.items);
    EACH (precedent, sweep->precedents)
        free(precedent->digest);
    free(sweep->precedents.items);
    grid_release(&sweep->grid);
    design_release(&order->design);
    settings_release(&order->settings);
}
