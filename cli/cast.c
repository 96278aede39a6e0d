// seajam cast
#include "lib/acoustics/cast.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "lib/core/utf8.h"
#include "lib/report/page.h"

enum { JSON = 0x300, CSV, REPORT, NUMBER, SALINITY, MOST_DRAWN_ROWS = 4000, PRINTED_POINTS = 12 };

typedef struct {
    const char *path, *report;
    CastOptions cast;
    int form; // JSON, CSV or 0
} Options;

static const struct argp_option option_list[] = {
    {"json", JSON, NULL, 0, "Print all of it as JSON; `profile` is a list of [depth_m, speed_mps]"},
    {"csv", CSV, NULL, 0, "Print only the cleaned cast, as a file that `sea.profile` takes"},
    {"report", REPORT, "DIR", 0, "Also draw what was kept and dropped, as DIR/report.html"},
    {"number", NUMBER, "N", 0, "Of a file that holds several casts (default: 1)"},
    {"salinity", SALINITY, "PSU", 0, "For a cast of temperature alone"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state) {
    Options *options = state->input;
    switch (key) {
    case JSON:
    case CSV:
        options->form = key;
        return 0;
    case REPORT:
        options->report = value;
        return 0;
    case NUMBER:
        options->cast.index =
            (size_t)option_quantity(state, "--number", value, UNIT_NONE, 1, 1e9) - 1;
        return 0;
    case SALINITY:
        options->cast.salinity = option_quantity(state, "--salinity", value, UNIT_SALINITY, 0, 45);
        options->cast.has_salinity = true;
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num)
            return ARGP_ERR_UNKNOWN;
        options->path = value;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name a cast's file");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static json_t *cast_json(const char *path, const Cast *cast, Arena *arena) {
    json_t *profile = json_array(), *columns = json_object();
    EACH (point, cast->profile)
        json_array_append_new(profile, json_pack("[f,f]", point->depth_m, point->speed_mps));
    EACH (column, cast->columns)
        json_object_set_new(columns, column->quantity, utf8_json(column->heading));
    return json_pack(
        "{so ss so sI sI ss sI sI sI sI so? so? ss ss? so}", "file", utf8_json(path), "format",
        cast->format, "columns", columns, "casts", (json_int_t)cast->casts, "rows",
        (json_int_t)cast->rows, "direction", cast->is_ascent ? "ascent" : "descent", "kept",
        (json_int_t)cast->fates[ROW_KEPT], "bad", (json_int_t)cast->fates[ROW_BAD], "in_air",
        (json_int_t)cast->fates[ROW_IN_AIR], "passed_over",
        (json_int_t)cast->fates[ROW_PASSED_OVER], "temperature_c", json_real(cast->temperature),
        "salinity", json_real(cast->salinity), "account", cast_account(cast, arena), "warning",
        cast_warning(cast, arena), "profile", profile);
}

// Each is [row, depth, speed, fate]. Those of each fate are thinned apart, so that a spike shows.
static json_t *rows_json(const Cast *cast) {
    json_t *rows = json_array();
    size_t passed[ROW_FATES] = {0};
    EACH (row, cast->read)
        if (passed[row->fate]++ % (1 + cast->fates[row->fate] / MOST_DRAWN_ROWS) == 0)
            json_array_append_new(rows,
                                  json_pack("[I,o?,o?,i]", (json_int_t)(row - cast->read.items) + 1,
                                            json_real(row->point.depth_m),
                                            json_real(row->point.speed_mps), row->fate));
    return rows;
}

static bool write_report(const Options *options, const Cast *cast, Arena *arena, Error *error) {
    json_t *data = json_pack("{so so}", "cast", cast_json(options->path, cast, arena), "rows",
                             rows_json(cast));
    bool written = page_write_new(options->report, (const char *[]){"cast.js", NULL}, data, error);
    json_decref(data);
    return written;
}

static void print_cast(const char *path, const Cast *cast, Arena *arena) {
    printf("%s is %s.\n\n", path, cast_account(cast, arena));
    EACH (column, cast->columns) {
        char *heading = utf8_repair(column->heading);
        printf("  %-13s column %zu, %s\n", column->quantity, column->number, heading);
        free(heading);
    }
    if (!isnan(cast->temperature))
        printf("\nOver its depth, the water's means are %.1f °C and a salinity of %.1f.\n",
               cast->temperature, cast->salinity);
    size_t count = cast->profile.count, shown = count < PRINTED_POINTS ? count : PRINTED_POINTS;
    puts("\n   depth m   speed m/s");
    for (size_t i = 0; i < shown; i++) {
        const ProfilePoint *point = &cast->profile.items[i ? i * (count - 1) / (shown - 1) : 0];
        printf("%10.2f %11.2f\n", point->depth_m, point->speed_mps);
    }
    if (count > shown)
        printf("  ... of %zu points; --csv prints them all.\n", count);
}

// With the water's means, from which a scenario takes its absorption.
static void print_csv(const Cast *cast) {
    bool has_means = !isnan(cast->temperature);
    printf("depth (m),speed (m/s)%s\n", has_means ? ",mean temperature (C),mean salinity" : "");
    EACH (point, cast->profile) {
        printf("%.3f,%.3f", point->depth_m, point->speed_mps);
        if (has_means)
            printf(",%.2f,%.2f", cast->temperature, cast->salinity);
        putchar('\n');
    }
}

static void print(const Options *options, const Cast *cast, Arena *arena) {
    if (options->form == JSON) {
        json_t *json = cast_json(options->path, cast, arena);
        json_dumpf(json, stdout, JSON_REAL_PRECISION(9));
        putchar('\n');
        json_decref(json);
    } else if (options->form == CSV) {
        print_csv(cast);
    } else {
        print_cast(options->path, cast, arena);
    }
    const char *warning = cast_warning(cast, arena);
    if (warning)
        fprintf(stderr, "seajam: warning: %s: %s\n", options->path, warning);
}

bool command_cast(int argc, char **argv, Error *error) {
    const struct argp parser = {
        option_list, parse_option, "FILE",
        "Shows what `sea.profile` makes of a cast: what was read, cleaned and dropped."};
    Options options = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    Arena arena = {0};
    Cast cast;
    bool done = cast_read(options.path, &options.cast, &cast, &arena, error) &&
                (!options.report || write_report(&options, &cast, &arena, error));
    if (done)
        print(&options, &cast, &arena);
    arena_release(&arena);
    return done;
}
