#include "cli/sweep/curves.h"

#include "lib/report/mean.h"

enum { REPORTED_LIMIT = 2 * CURVE_LIMIT };

char *curves_write(const Design *design, json_t *summary, char *row) {
    json_t *curves = json_object_get(summary, "learning");
    json_int_t slots = json_integer_value(json_object_get(summary, "slots"));
    for (size_t metric = 0; metric < design->metrics.count; metric++) {
        const json_t *values = json_object_get(curves, design->metrics.items[metric]);
        if (values)
            row += sprintf(row, ";%zu:%lld", metric, slots);
        for (size_t i = 0; i < json_array_size(values); i++)
            row += sprintf(row, ":%.5g", json_number_value(json_array_get(values, i)));
    }
    return row;
}

// One metric's curve, over the runs of a setting.
typedef struct {
    size_t metric;
    int64_t slots;
    Mean points[CURVE_POINT_LIMIT];
} MeanCurve;

// strtod() would skip the row's newline, and a journal has no NUL to stop it.
static bool read_number_after(char separator, const char **text, double *number) {
    if (**text != separator || (*text)[1] == '\n')
        return false;
    *number = strtod(*text + 1, (char **)text);
    return true;
}

// A run's curves come in the same order as those of the others of its setting.
static void take_row(const Design *design, const char *row, MeanCurve means[CURVE_LIMIT]) {
    row += strcspn(row, ";\n");
    double metric, slots, value;
    for (MeanCurve *mean = means; mean < means + CURVE_LIMIT; mean++) {
        if (!read_number_after(';', &row, &metric) || !read_number_after(':', &row, &slots) ||
            !(metric >= 0 && metric < (double)design->metrics.count && slots >= 1 &&
              slots <= SLOT_LIMIT))
            return;
        mean->metric = (size_t)metric;
        mean->slots = (int64_t)slots;
        for (size_t i = 0; i < CURVE_POINT_LIMIT && read_number_after(':', &row, &value); i++)
            mean_add(&mean->points[i], value);
    }
}

static json_t *short_number(double value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.5g", value);
    return isfinite(value) ? json_real(strtod(digits, NULL)) : json_null();
}

static json_t *points_json(const MeanCurve *mean) {
    int64_t count = 0;
    while (count < CURVE_POINT_LIMIT && mean->points[count].count)
        count++;
    json_t *points = json_array();
    for (int64_t i = 0; i < count; i++) {
        int64_t ends =
            curve_point_start(mean->slots, count, i) + curve_point_start(mean->slots, count, i + 1);
        json_array_append_new(points, json_pack("[f,o,o]", (double)ends / 2,
                                                short_number(mean_value(&mean->points[i])),
                                                short_number(mean_margin(&mean->points[i]))));
    }
    return points;
}

// NULL if the list is full.
static json_t *settings_of(json_t *list, const Design *design, size_t metric) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_integer_value(json_object_get(json_array_get(list, i), "metric")) ==
            (json_int_t)metric)
            return json_object_get(json_array_get(list, i), "settings");
    if (json_array_size(list) == REPORTED_LIMIT)
        return NULL;
    json_t *settings = json_array();
    while (json_array_size(settings) < design_settings(design))
        json_array_append_new(settings, json_null());
    json_array_append_new(
        list, json_pack("{s:I,s:o}", "metric", (json_int_t)metric, "settings", settings));
    return settings;
}

json_t *curves_json(const Journals *journals) {
    const Design *design = &journals->design;
    json_t *list = json_array();
    for (size_t setting = 0; setting < design_settings(design); setting++) {
        MeanCurve means[CURVE_LIMIT] = {0};
        for (int64_t seed = 0; seed < design->seeds; seed++)
            take_row(design, journals->rows[setting * design->seeds + seed], means);
        for (size_t i = 0; i < CURVE_LIMIT && means[i].slots; i++)
            json_array_set_new(settings_of(list, design, means[i].metric), setting,
                               points_json(&means[i]));
    }
    return list;
}
