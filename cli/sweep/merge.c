#include "cli/sweep/merge.h"

#include "channel-emu/metrics/metrics.h"
#include "cli/sweep/curves.h"
#include "cli/sweep/table.h"
#include "lib/core/csv.h"
#include "lib/report/page.h"

#include <math.h>

bool merge_check_folder(const char *folder, const Journals *its_journals, Error *error) {
    static const char *const of_a_run[] = {"summary.json", NULL};
    static const char *const of_a_sweep[] = {"results.csv", "means.csv", "report.html", NULL};
    return output_is_clear(folder, of_a_run, error) &&
           (its_journals->rows || output_is_clear(folder, of_a_sweep, error));
}

static bool check_complete(const Journals *journals, Error *error) {
    size_t runs = design_runs(&journals->design), missing = 0, size;
    char *names;
    FILE *list = open_memstream(&names, &size);
    for (unsigned shard = 0; shard < journals->shards; shard++) {
        size_t before = missing;
        for (size_t run = shard; run < runs; run += journals->shards)
            missing += !journals->rows[run];
        if (missing > before)
            fprintf(list, "%s%u/%u", before ? ", " : "", shard, journals->shards);
    }
    fclose(list);
    if (missing && journals->shards == 1)
        error_set(error, STATUS_BAD_INPUT,
                  "%zu of %zu runs are missing; repeat the sweep's command to resume it", missing,
                  runs);
    else if (missing)
        error_set(error, STATUS_BAD_INPUT, "%zu of %zu runs are missing; run or resume shard %s",
                  missing, runs, names);
    free(names);
    return !missing;
}

static void write_keys(FILE *file, const Design *design) {
    EACH (axis, design->axes) {
        csv_write_text(file, axis->key);
        fputc(',', file);
    }
}

static void write_setting(FILE *file, const Design *design, size_t setting) {
    EACH (axis, design->axes) {
        const char *value = design_value(design, setting, axis);
        char *end;
        // A negative number is no formula, and must stay a number.
        if (isfinite(strtod(value, &end)) && !*end)
            fputs(value, file);
        else
            csv_write_text(file, value);
        fputc(',', file);
    }
}

static void write_results(FILE *file, const void *context) {
    const Journals *journals = context;
    const Design *design = &journals->design;
    write_keys(file, design);
    fputs("seed,digest", file);
    EACH (metric, design->metrics) {
        fputc(',', file);
        csv_write_text(file, *metric);
    }
    fputc('\n', file);
    for (size_t run = 0; run < design_runs(design); run++) {
        write_setting(file, design, run / design->seeds);
        fprintf(file, "%s,", seed_text(design_seed(design, run)).digits);
        fprintf(file, "%.*s\n", (int)strcspn(journals->rows[run], ";\n"), journals->rows[run]);
    }
}

// In the order of the runs, so that the last digit does not depend on which finished first.
static Mean *take_means(const Journals *journals) {
    const Design *design = &journals->design;
    size_t width = design->metrics.count;
    Mean *means = NEW_ARRAY(Mean, design_settings(design) * width);
    for (size_t run = 0; run < design_runs(design); run++) {
        const char *cell = journals->rows[run];
        for (size_t metric = 0; metric < width; metric++) {
            cell = (const char *)rawmemchr(cell, ',') + 1;
            if (*cell != ',' && *cell != '\n')
                mean_add(&means[run / design->seeds * width + metric], strtod(cell, NULL));
        }
    }
    return means;
}

static void write_means(FILE *file, const void *context) {
    const Table *table = context;
    const Design *design = table->design;
    write_keys(file, design);
    fputs("metric,runs,mean,ci95\n", file);
    const Mean *mean = table->means;
    for (size_t setting = 0; setting < design_settings(design); setting++) {
        for (size_t metric = 0; metric < design->metrics.count; metric++, mean++) {
            write_setting(file, design, setting);
            csv_write_text(file, design->metrics.items[metric]);
            fprintf(file, ",%ld,", (long)mean->count);
            if (mean->count)
                fprintf(file, "%.12g", mean_value(mean));
            fprintf(file, mean->count > 1 ? ",%.6g\n" : ",\n", mean_margin(mean));
        }
    }
}

static bool write_page(const char *folder, const Table *table, json_t *curves, Error *error) {
    const Design *design = table->design;
    json_t *data = design_to_json(design), *metrics = json_array(), *headlines = json_array();
    for (size_t metric = 0; metric < design->metrics.count; metric++) {
        json_t *cells = json_array();
        for (size_t setting = 0; setting < design_settings(design); setting++) {
            const Mean *mean = table_mean(table, setting, metric);
            json_array_append_new(cells, json_pack("[o,o,I]", number_or_null(mean_value(mean)),
                                                   number_or_null(mean_margin(mean)),
                                                   (json_int_t)mean->count));
        }
        json_array_append_new(metrics, cells);
    }
    for (size_t i = 0; i < table->headline_count; i++)
        json_array_append_new(headlines, json_integer((json_int_t)table->headlines[i]));
    json_object_set_new(data, "means", metrics);
    json_object_set_new(data, "headlines", headlines);
    json_object_set_new(data, "curves", curves);
    bool written = page_write(folder, (const char *[]){"words.js", "sweep.js", NULL}, data, error);
    json_decref(data);
    return written;
}

static bool write_all(const char *folder, const Journals *journals, Error *error) {
    Mean *means = take_means(journals);
    Table table = table_create(&journals->design, means);
    bool written = output_write(folder, "results.csv", write_results, journals, error) &&
                   output_write(folder, "means.csv", write_means, &table, error) &&
                   write_page(folder, &table, curves_json(journals), error);
    if (written) {
        table_print(&table, stdout);
        printf("\nEvery run is in %s/results.csv, and the charts in %s/report.html\n", folder,
               folder);
    }
    free(means);
    return written;
}

static bool add_folder(Journals *journals, const char *folder, Error *error) {
    size_t known = journals->books.count;
    return journals_add_folder(journals, folder, error) &&
           ((journals->rows && journals->books.count > known) ||
            FAIL(error, STATUS_BAD_INPUT, "%s: it holds neither a run nor a sweep", folder));
}

bool merge_folders(Names folders, Error *error) {
    Journals journals = {0};
    bool done = add_folder(&journals, folders.items[0], error);
    for (size_t i = 1; done && i < folders.count; i++)
        done = add_folder(&journals, folders.items[i], error);
    done =
        done && check_complete(&journals, error) && write_all(folders.items[0], &journals, error);
    journals_release(&journals);
    return done;
}
