#include "sim/sweep/results.h"

#include "lib/core/quote.h"
#include "lib/options/quantity.h"
#include "lib/report/page.h"
#include "sim/sweep/curves.h"
#include "sim/sweep/figures.h"

#include <math.h>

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

// A quantity goes in its base unit, so that its column loads as numbers.
static void write_setting(FILE *file, const Design *design, size_t setting) {
    EACH (axis, design->axes) {
        const char *value = design_value(design, setting, axis);
        char *end;
        double number;
        if (isfinite(strtod(value, &end)) && !*end)
            fputs(value, file);
        else if (quantity_in_base_unit(value, &number))
            fprintf(file, "%.15g", number);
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
    fputs(*design->version ? ",version\n" : "\n", file);
    for (size_t run = 0; run < design_runs(design); run++) {
        write_setting(file, design, run / design->seeds);
        fprintf(file, "%s,", seed_text(design_seed(design, run)).digits);
        fprintf(file, "%.*s%s", (int)strcspn(journals->rows[run], ";\n"), journals->rows[run],
                *design->version ? "," : "");
        csv_write_text(file, design->version);
        fputc('\n', file);
    }
}

static void write_means(FILE *file, const void *context) {
    const Table *table = context;
    const Design *design = table->design;
    write_keys(file, design);
    fputs("metric,runs,mean,ci95\n", file);
    for (size_t setting = 0; setting < design_settings(design); setting++) {
        for (size_t metric = 0; metric < design->metrics.count; metric++) {
            const Mean *mean = table_mean(table, setting, metric);
            write_setting(file, design, setting);
            csv_write_text(file, design->metrics.items[metric]);
            fprintf(file, ",%ld,", (long)mean->count);
            if (mean->count)
                fprintf(file, "%.12g", mean_value(mean));
            fprintf(file, mean->count > 1 ? ",%.6g\n" : ",\n", mean_margin(mean));
        }
    }
}

// These are many, so they go straight to the page: `means[setting][metric]`, and `curves`.
static void write_figures(FILE *page, const void *context) {
    const Table *table = context;
    fputs("\"means\":", page);
    for (size_t setting = 0; setting < design_settings(table->design); setting++) {
        fputs(setting ? "]," : "[", page);
        for (size_t metric = 0; metric < table->design->metrics.count; metric++) {
            const Mean *mean = table_mean(table, setting, metric);
            fputc(metric ? ',' : '[', page);
            page_write_numbers(
                page, 3, (double[]){mean_value(mean), mean_margin(mean), (double)mean->count});
        }
    }
    fputs("]],\"curves\":", page);
    curves_write_means(page, table->means->journals);
}

static bool write_page(const char *folder, const Table *table, Error *error) {
    json_t *data = design_to_json(table->design), *headlines = json_array();
    for (size_t i = 0; i < table->headline_count; i++)
        json_array_append_new(headlines, json_integer((json_int_t)table->headlines[i]));
    json_object_set_new(data, "headlines", headlines);
    Page page = {(const char *[]){"words.js", "sweep.js", NULL}, data, write_figures, table};
    bool written = page_save(folder, &page, error);
    json_decref(data);
    return written;
}

static bool has_effect(const Journals *journals, const Axis *axis) {
    const Design *design = &journals->design;
    size_t stride = design_stride(design, axis) * design->seeds;
    for (size_t run = stride; run < design_runs(design); run++) {
        const char *row = journals->rows[run];
        if (run / stride % axis->values.count &&
            strncmp(row, journals->rows[run - stride], strcspn(row, "\n") + 1) != 0)
            return true;
    }
    return false;
}

static bool write_all(const char *folder, const Journals *journals, bool with_figures, FILE *out,
                      Error *error) {
    Means means = {journals};
    Table table = table_create(&means);
    bool written = output_write(folder, "results.csv", write_results, journals, error) &&
                   output_write(folder, "means.csv", write_means, &table, error) &&
                   write_page(folder, &table, error);
    if (written && out) {
        table_print(&table, out);
        fprintf(out, "\nEvery run is in %s/results.csv, and the charts in %s/report.html\n", folder,
                folder);
        EACH (axis, journals->design.axes)
            if (axis->values.count > 1 && !has_effect(journals, axis))
                fprintf(stderr, "seajam: warning: varying %s changed nothing in any run\n",
                        axis->key);
    }
    written = written && (!with_figures || figures_write(folder, &table, out, error));
    means_release(&means);
    return written;
}

static bool add_folder(Journals *journals, const char *folder, Error *error) {
    size_t known = journals->files.count;
    return journals_add_folder(journals, folder, error) &&
           ((journals->rows && journals->files.count > known) ||
            FAIL(error, STATUS_BAD_INPUT, "%s: it holds neither a run nor a sweep", folder));
}

bool results_merge(Names folders, bool with_figures, FILE *out, Error *error) {
    Journals journals = {0};
    bool done = add_folder(&journals, folders.items[0], error);
    for (size_t i = 1; done && i < folders.count; i++)
        done = add_folder(&journals, folders.items[i], error);
    done = done && check_complete(&journals, error) &&
           write_all(folders.items[0], &journals, with_figures, out, error);
    journals_release(&journals);
    return done;
}
