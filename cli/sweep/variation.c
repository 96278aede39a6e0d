#include "cli/sweep/variation.h"

#include "lib/scenario/effects.h"

enum { MOST_REASONS = 4 };

static bool has_effect(const Design *design, const Axis *axis, Scenario *const *scenarios,
                       json_t *reasons) {
    size_t stride = design_stride(design, axis);
    for (size_t setting = 0; setting < design_settings(design); setting++)
        if (setting / stride % axis->values.count > 0 &&
            scenarios_may_differ(scenarios[setting - stride], scenarios[setting], reasons))
            return true;
    return false;
}

// Whether one path may lead to the other, or through it.
static bool paths_meet(const char *a, const char *b) {
    size_t ours = strcspn(a, "."), theirs = strcspn(b, ".");
    bool match = *a == '*' || *b == '*' || (ours == theirs && strncmp(a, b, ours) == 0);
    return match && (!a[ours] || !b[theirs] || paths_meet(a + ours + 1, b + theirs + 1));
}

static void print_reasons(FILE *file, const Design *design, const Axis *axis, json_t *reasons) {
    size_t printed = 0;
    const char *reason;
    json_t *unused;
    json_object_foreach (reasons, reason, unused)
        if (printed < MOST_REASONS)
            fprintf(file, "%s%s", printed++ ? "; " : "", reason);
    for (const Axis *later = axis + 1; later < design->axes.items + design->axes.count; later++)
        if (paths_meet(axis->key, later->key))
            fprintf(file, "%sthe later --vary %s overrides it", printed++ ? "; " : "", later->key);
    if (!printed)
        fputs("its values all come to the same", file);
}

static bool check_axis(const Design *design, const Axis *axis, Scenario *const *scenarios,
                       Error *error) {
    json_t *reasons = json_object();
    // A key with one value only labels the rows.
    bool useful = axis->values.count == 1 || has_effect(design, axis, scenarios, reasons);
    if (!useful) {
        char *why;
        size_t size;
        FILE *file = open_memstream(&why, &size);
        print_reasons(file, design, axis, reasons);
        fclose(file);
        error_set(error, STATUS_BAD_INPUT, "--vary %.200s changes nothing in any setting: %s",
                  axis->key, why);
        free(why);
    }
    json_decref(reasons);
    return useful;
}

bool variation_check(const Design *design, Scenario *const *scenarios, Error *error) {
    EACH (axis, design->axes)
        if (!check_axis(design, axis, scenarios, error))
            return false;
    return true;
}
