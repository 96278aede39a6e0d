#include "cli/reproduce/study.h"

#include "channel-emu/metrics/metrics.h"
#include "lib/core/json.h"
#include "lib/core/quote.h"
#include "lib/report/page.h"

#include <stdarg.h>

bool study_open(Study *study, Error *error) {
    const char *folder = study->folder;
    study->claims = json_array();
    study->sections = json_array();
    study->page = json_pack("{sb so so}", "quick", study->size == SIZE_QUICK, "claims",
                            study->claims, "sections", study->sections);
    const char *const names[] = {"report.html", "claims.csv", "figures.json", NULL};
    return output_is_clear(folder, names, error) && output_prepare_folder(folder, error);
}

void study_release(Study *study) {
    json_decref(study->page);
    arena_release(&study->memory);
}

static bool holds_up(const json_t *claim) {
    return json_is_true(json_object_get(claim, "holds"));
}

static void write_claims(FILE *file, const void *claims) {
    static const char *const keys[] = {"source", "claim", "measured"};
    fputs("source,claim,measured,holds\n", file);
    for (size_t i = 0; i < json_array_size(claims); i++) {
        for (size_t key = 0; key < COUNT(keys); key++) {
            csv_write_text(file, text_at(json_array_get(claims, i), keys[key]));
            fputc(',', file);
        }
        fputs(holds_up(json_array_get(claims, i)) ? "true\n" : "false\n", file);
    }
}

static void write_figures(FILE *file, const void *sections) {
    json_dumpf(sections, file, JSON_COMPACT | JSON_REAL_PRECISION(6));
    fputc('\n', file);
}

static void print_claims(const Study *study, const char *folder) {
    printf("%s\n\n", text_at(study->page, "title"));
    size_t i, held = 0;
    const json_t *claim;
    json_array_foreach (study->claims, i, claim) {
        held += holds_up(claim);
        printf("%-15s%s: %s\n%15sMeasured: %s\n", holds_up(claim) ? "holds" : "DOES NOT HOLD",
               text_at(claim, "source"), text_at(claim, "claim"), "", text_at(claim, "measured"));
    }
    printf("\n%zu of %zu claims hold%s. The figures are in %s/report.html\n", held, i,
           study->size == SIZE_QUICK ? ", but --quick is too rough to judge by" : "", folder);
}

bool study_write(const Study *study, Error *error) {
    const char *folder = study->folder;
    print_claims(study, folder);
    return output_write(folder, "claims.csv", write_claims, study->claims, error) &&
           output_write(folder, "figures.json", write_figures, study->sections, error) &&
           page_write(folder, (const char *[]){"study.js", NULL}, study->page, error);
}

void study_describe(Study *study, const char *title, const char *method, const char *rules) {
    json_object_update_new(
        study->page, json_pack("{ss ss ss}", "title", title, "method", method, "rules", rules));
}

static json_t *append(json_t *list, json_t *item) {
    json_array_append_new(list, item);
    return item;
}

void study_claim(Study *study, const char *source, const char *claim, bool holds,
                 const char *measured_format, ...) {
    va_list values;
    va_start(values, measured_format);
    append(study->claims, json_pack("{ss ss so sb}", "source", source, "claim", claim, "measured",
                                    json_vsprintf(measured_format, values), "holds", holds));
    va_end(values);
}

void study_section(Study *study, const char *title, const char *note) {
    append(study->sections, json_pack("{ss ss s[]}", "title", title, "note", note, "cards"));
}

json_t *study_card(Study *study, const char *kind, const char *width, const char *title) {
    json_t *section = json_array_get(study->sections, json_array_size(study->sections) - 1);
    return append(json_object_get(section, "cards"),
                  json_pack("{ss ss ss}", "kind", kind, "width", width, "title", title));
}

json_t *study_chart(Study *study, const char *kind, const char *width, const char *title,
                    const char *x_label, const char *y_label) {
    json_t *chart = study_card(study, kind, width, title);
    json_object_update_new(chart, json_pack("{s{ss} s{ss} s[]}", "x", "label", x_label, "y",
                                            "label", y_label, "series"));
    return chart;
}

void chart_bound(json_t *chart, const char *axis, double min, double max) {
    // jansson has no NaN, so such a bound is left out.
    json_object_update_new(json_object_get(chart, axis),
                           json_pack("{so* so*}", "min", json_real(min), "max", json_real(max)));
}

void chart_make_logarithmic(json_t *chart, const char *axis) {
    json_object_set_new(json_object_get(chart, axis), "log", json_true());
}

void chart_add_category(json_t *chart, const char *name) {
    json_t *axis = json_object_get(chart, "x");
    if (!json_object_get(axis, "categories"))
        json_object_set_new(axis, "categories", json_array());
    append(json_object_get(axis, "categories"), json_string(name));
}

json_t *chart_add_series(json_t *chart, const char *name) {
    return append(json_object_get(chart, "series"), json_pack("{ss s[]}", "name", name, "points"));
}

json_t *chart_add_reference(json_t *chart, const char *name, int colour) {
    json_t *series = chart_add_series(chart, name);
    json_object_update_new(series, json_pack("{sb si}", "dashed", true, "colour", colour));
    return series;
}

void series_add(json_t *series, double x, double y, double margin) {
    append(json_object_get(series, "points"),
           json_pack("[f,o,o]", x, number_or_null(y), number_or_null(margin)));
}

void series_add_mean(json_t *series, double x, const Mean *mean) {
    series_add(series, x, mean_value(mean), mean_margin(mean));
}
