#include "sim/sweep/curves.h"

#include "channel-emu/output/learning.h"
#include "lib/core/json.h"
#include "lib/report/mean.h"
#include "lib/report/page.h"

enum { REPORTED_LIMIT = 2 * CURVE_LIMIT };

void curves_write_row(FILE *row, const Design *design, json_t *summary) {
    json_t *curves = json_object_get(summary, "learning");
    double length = number_at(summary, design->in_seconds ? "duration_s" : "slots");
    for (size_t metric = 0; metric < design->metrics.count; metric++) {
        const json_t *values = json_object_get(curves, design->metrics.items[metric]);
        if (values)
            fprintf(row, ";%zu:%.0f", metric, ceil(length));
        for (size_t i = 0; i < json_array_size(values); i++)
            fprintf(row, ":%.5g", json_number_value(json_array_get(values, i)));
    }
}

// Moves along a row to just past its next `;METRIC`.
static bool next_curve(const char **row, size_t *metric) {
    *row += strcspn(*row, ";\n");
    if (**row != ';' || *++*row == '\n')
        return false;
    *metric = strtoul(*row, (char **)row, 10);
    return true;
}

static const char *find_curve(const char *row, size_t sought) {
    for (size_t metric; next_curve(&row, &metric);)
        if (metric == sought)
            return row;
    return NULL;
}

// strtod() would skip the row's newline, and a journal has no NUL to stop it.
static bool next_number(const char **text, double *number) {
    if (!*text || **text != ':' || (*text)[1] == '\n')
        return false;
    *number = strtod(*text + 1, (char **)text);
    return true;
}

static void write_mean_curve(FILE *page, const Journals *journals, size_t setting, size_t metric) {
    Mean points[CURVE_POINT_LIMIT] = {0};
    double length = 0, value;
    int64_t count = 0, seeds = journals->design.seeds;
    for (int64_t seed = 0; seed < seeds; seed++) {
        const char *text = find_curve(journals->rows[setting * seeds + seed], metric);
        if (!next_number(&text, &value) || !(value >= 1 && value <= SLOT_LIMIT))
            continue;
        length = value;
        for (count = 0; count < CURVE_POINT_LIMIT && next_number(&text, &value); count++)
            mean_add(&points[count], value);
    }
    for (int64_t i = 0; i < count; i++) {
        int64_t ends = curve_point_start((int64_t)length, count, i) +
                       curve_point_start((int64_t)length, count, i + 1);
        fputc(i ? ',' : '[', page);
        page_write_numbers(
            page, 3, (double[]){(double)ends / 2, mean_value(&points[i]), mean_margin(&points[i])});
    }
    fputs(count ? "]" : "null", page);
}

// For each metric, whether any setting has a curve of it. The caller frees them.
static bool *find_curved(const Journals *journals) {
    const Design *design = &journals->design;
    bool *curved = NEW_ARRAY(bool, design->metrics.count);
    for (size_t run = 0, metric; run < design_runs(design); run += design->seeds)
        for (const char *row = journals->rows[run]; next_curve(&row, &metric);)
            if (metric < design->metrics.count)
                curved[metric] = true;
    return curved;
}

void curves_write_means(FILE *page, const Journals *journals) {
    const Design *design = &journals->design;
    bool *curved = find_curved(journals);
    fputc('[', page);
    for (size_t metric = 0, count = 0; metric < design->metrics.count && count < REPORTED_LIMIT;
         metric++) {
        if (!curved[metric])
            continue;
        fprintf(page, "%s{\"metric\":%zu,\"settings\":", count++ ? "," : "", metric);
        for (size_t setting = 0; setting < design_settings(design); setting++) {
            fputc(setting ? ',' : '[', page);
            write_mean_curve(page, journals, setting, metric);
        }
        fputs("]}", page);
    }
    fputc(']', page);
    free(curved);
}
