#include "sim/sweep/table.h"

#include <fnmatch.h>
#include <math.h>

const Mean *table_mean(const Table *table, size_t setting, size_t metric) {
    return &means_of(table->means, setting)[metric];
}

static bool is_headline(const Table *table, size_t metric) {
    for (size_t i = 0; i < table->headline_count; i++)
        if (table->headlines[i] == metric)
            return true;
    return false;
}

static void add_headlines(Table *table, const char *pattern, bool even_if_zero) {
    const Texts *metrics = &table->design->metrics;
    for (size_t i = 0; i < metrics->count && table->headline_count < HEADLINE_LIMIT; i++)
        if (!is_headline(table, i) && fnmatch(pattern, metrics->items[i], 0) == 0 &&
            (even_if_zero || table->is_ever_above_zero[i]))
            table->headlines[table->headline_count++] = i;
}

static bool differs_between_settings(const Table *table, size_t metric) {
    double first = table_mean(table, 0, metric)->value;
    for (size_t setting = 1; setting < design_settings(table->design); setting++)
        if (table_mean(table, setting, metric)->value != first)
            return true;
    return false;
}

static void add_slot_length(Table *table) {
    size_t last = table->design->metrics.count - 1;
    if (strcmp(table->design->metrics.items[last], SLOT_LENGTH_PATH) == 0 &&
        differs_between_settings(table, last))
        table->headlines[table->headline_count++] = last;
}

static bool varies(const Design *design, const char *pattern) {
    EACH (axis, design->axes)
        if (fnmatch(pattern, axis->key, 0) == 0)
            return true;
    return false;
}

static bool has_metric(const Design *design, const char *pattern) {
    EACH (metric, design->metrics)
        if (fnmatch(pattern, *metric, 0) == 0)
            return true;
    return false;
}

static void add_sniffers(Table *table) {
    add_headlines(table, "sniffers.*.detection_rate", true);
    add_headlines(table, "sniffers.*.false_alarm_rate", true);
}

// These count by the slot, as the papers do, and so compare policies and jammers on one MAC.
static bool add_slotted_links(Table *table) {
    size_t before = table->headline_count;
    add_headlines(table, "nodes.*.throughput", false);
    if (table->headline_count == before)
        return false;
    add_headlines(table, "nodes.*.jam_probability", false);
    add_headlines(table, "nodes.*.collision_rate", false);
    return true;
}

static void add_network(Table *table) {
    add_headlines(table, "network.utilisation", true);
    add_headlines(table, "network.delivery_ratio", true);
    add_headlines(table, "network.throughput_bps", true);
    add_headlines(table, "network.delay_s", true);
    add_headlines(table, "network.offered_load", true);
    add_headlines(table, "network.lifetime_s", false);
}

static void add_modems(Table *table) {
    add_headlines(table, "modems.*.sent", false);
    add_headlines(table, "modems.*.delivered", false);
    add_headlines(table, "modems.*.lost.jammer", false);
    add_headlines(table, "modems.*.received", true);
}

Table table_create(Means *means) {
    const Design *design = &means->journals->design;
    Table table = {design, means, .is_ever_above_zero = NEW_ARRAY(bool, design->metrics.count)};
    for (size_t setting = 0; setting < design_settings(design); setting++)
        for (size_t metric = 0; metric < design->metrics.count; metric++)
            table.is_ever_above_zero[metric] |= table_mean(&table, setting, metric)->value > 0;
    add_headlines(&table, "programs.*.failed", false);
    add_headlines(&table, "programs.*.metrics.*", true);
    if (varies(design, "sniffers*"))
        add_sniffers(&table);
    bool is_network =
        design->is_network || varies(design, "network*") || varies(design, "nodes.*.traffic*");
    bool by_slot = !is_network && add_slotted_links(&table);
    if (!by_slot && has_metric(design, "nodes.*"))
        add_network(&table);
    add_modems(&table);
    add_sniffers(&table);
    if (!table.headline_count)
        add_headlines(&table, "transmissions", true);
    if (by_slot)
        add_slot_length(&table);
    free(table.is_ever_above_zero);
    table.is_ever_above_zero = NULL;
    return table;
}

static const char *format_mean(const Mean *mean, Arena *memory) {
    int decimals = fabs(mean->value) < 100 ? 4 : 1;
    if (mean->count < 2)
        return mean->count ? arena_format(memory, "%.*f", decimals, mean->value) : "-";
    return arena_format(memory, "%.*f ± %.*f", decimals, mean->value, decimals, mean_margin(mean));
}

// Row 0 is the heading. A metric's has no section, since actors' names are unique without it.
static const char *cell_text(const Table *table, size_t row, size_t column, Arena *memory) {
    const Design *design = table->design;
    if (column < design->axes.count) {
        const Axis *axis = &design->axes.items[column];
        return row ? design_value(design, row - 1, axis) : axis->key;
    }
    size_t metric = table->headlines[column - design->axes.count];
    const char *path = design->metrics.items[metric], *dot = strchr(path, '.');
    return row ? format_mean(table_mean(table, row - 1, metric), memory) : dot ? dot + 1 : path;
}

static int letters_in(const char *utf8) {
    int letters = 0;
    for (; *utf8; utf8++)
        letters += (*utf8 & 0xc0) != 0x80;
    return letters;
}

void table_print(const Table *table, FILE *file) {
    const Design *design = table->design;
    size_t rows = 1 + design_settings(design), columns = design->axes.count + table->headline_count;
    Arena memory = {0};
    int *widths = NEW_ARRAY(int, columns);
    for (size_t row = 0; row < rows; row++, arena_reset(&memory))
        for (size_t column = 0; column < columns; column++)
            widths[column] =
                (int)fmax(widths[column], letters_in(cell_text(table, row, column, &memory)));
    if (design->seeds > 1)
        fprintf(file, "Means of %ld seeds, with 95%% confidence intervals\n\n",
                (long)design->seeds);
    for (size_t row = 0; row < rows; row++, arena_reset(&memory)) {
        for (size_t column = 0; column < columns; column++) {
            const char *text = cell_text(table, row, column, &memory);
            bool last = column + 1 == columns;
            fprintf(file, "%s%*s", text, last ? 0 : widths[column] - letters_in(text) + 2,
                    last ? "\n" : "");
        }
    }
    free(widths);
    arena_release(&memory);
}
