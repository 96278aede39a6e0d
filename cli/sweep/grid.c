#include "cli/sweep/grid.h"

#include "channel-emu/metrics/metrics.h"
#include "cli/launch/launch.h"
#include "cli/sweep/curves.h"
#include "cli/sweep/fingerprint.h"
#include "cli/sweep/variation.h"
#include "sim/sim.h"

enum { CELL_BYTES = 24, ROW_START_BYTES = 128 };

static const Launch how = {TRANSPORT_INLINE, .run.quiet = true};

static Scenario *open_setting(Design *design, size_t setting, const char *name,
                              const Settings *common, Error *error) {
    // A sweep judges nothing, and an expectation may name an actor or a slot that a setting lacks.
    Settings settings = {0};
    *APPEND(settings) = text_format("expect=[]");
    EACH (text, *common)
        *APPEND(settings) = text_format("%s", *text);
    EACH (axis, design->axes) {
        Names assignments = design_assignments(design, setting, axis);
        EACH (text, assignments)
            *APPEND(settings) = text_format("%s", *text);
    }
    Scenario *scenario = scenario_open_quietly(name, &settings, error);
    settings_release(&settings);
    return scenario;
}

static bool can_sweep(const Design *design, const Scenario *scenario, Error *error) {
    if (scenario->endless)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: an endless run cannot be swept; use --set slots=N", scenario->origin);
    // Python checks that it has a class for each external actor.
    return design->guests ? sim_can_play(scenario, error) : launch_check(scenario, &how, error);
}

static void blame_setting(const Design *design, size_t setting, Error *error) {
    for (size_t i = design->axes.count; i--;) {
        const Axis *axis = &design->axes.items[i];
        error_prefix(error, "%s=%.100s", axis->key, design_value(design, setting, axis));
    }
}

// A list that is too long for some settings is as it should be if others use all of it.
static void warn(const Grid *grid) {
    unsigned most_channels = 0;
    EACH (scenario, grid->scenarios)
        if ((*scenario)->band.channels > most_channels)
            most_channels = (*scenario)->band.channels;
    json_t *printed = json_object();
    EACH (scenario, grid->scenarios)
        if ((*scenario)->band.channels == most_channels)
            print_warnings(*scenario, printed);
    json_decref(printed);
}

// Makes each metric's path a key of `paths`, which keeps them in order and without repeats.
static void add_paths(json_t *paths, json_t *value, const char *path) {
    if (json_is_number(value) || json_is_null(value))
        json_object_set_new(paths, path, json_null());
    const char *key;
    json_t *child;
    json_object_foreach (value, key, child) {
        char *longer = text_format("%s.%s", path, key);
        add_paths(paths, child, longer);
        free(longer);
    }
}

static void add_metrics(json_t *paths, const Scenario *scenario) {
    Scoreboard board = scoreboard_create(scenario);
    json_t *metrics = metrics_of(&board, board.tallies.items, 0), *value;
    const char *key;
    json_object_foreach (metrics, key, value)
        add_paths(paths, value, key);
    json_decref(metrics);
    scoreboard_release(&board);
}

static void list_metrics(const Grid *grid) {
    json_t *paths = json_object(), *unused;
    EACH (scenario, grid->scenarios)
        add_metrics(paths, *scenario);
    json_object_set_new(paths, SLOT_LENGTH_PATH, json_null());
    const char *path;
    json_object_foreach (paths, path, unused)
        *APPEND(grid->design->metrics) = arena_format(&grid->design->memory, "%s", path);
    json_decref(paths);
}

// With `seed: random`, each setting has drawn its own until now.
static void start_from(const Grid *grid, Seed seed) {
    grid->design->first_seed = seed;
    EACH (scenario, grid->scenarios)
        scenario_reseed(*scenario, seed, &(Error){0}); // its run will tell of any failure
    fingerprint_sweep(grid->design, grid->scenarios.items);
}

bool grid_open(Grid *grid, Design *design, const char *name, const Settings *settings,
               Error *error) {
    *grid = (Grid){design};
    if (design_runs(design) > RUN_LIMIT)
        return FAIL(error, STATUS_BAD_INPUT, "%zu runs pass the limit of %d", design_runs(design),
                    RUN_LIMIT);
    size_t setting = 0;
    do {
        Scenario *scenario = open_setting(design, setting, name, settings, error);
        *APPEND(grid->scenarios) = scenario;
        if (!scenario || !can_sweep(design, scenario, error)) {
            if (!strstr(error->text, "--set "))
                blame_setting(design, setting, error);
            return false;
        }
    } while (++setting < design_settings(design));
    design->title = arena_format(&design->memory, "%s", grid->scenarios.items[0]->title);
    design->seed_drawn = grid->scenarios.items[0]->seed_drawn;
    list_metrics(grid);
    if (!fingerprint_build(design, error))
        return false;
    start_from(grid, grid->scenarios.items[0]->seed);
    if (!variation_check(design, grid->scenarios.items, error))
        return false;
    warn(grid);
    return true;
}

bool grid_resume(const Grid *grid, const Design *found, Error *error) {
    if (grid->design->seed_drawn && found->seed_drawn)
        start_from(grid, found->first_seed);
    return design_check_same(grid->design, found, error);
}

void grid_release(Grid *grid) {
    EACH (scenario, grid->scenarios)
        scenario_destroy(*scenario);
    free(grid->scenarios.items);
}

size_t grid_row_size(const Grid *grid) {
    return ROW_START_BYTES + CELL_BYTES * grid->design->metrics.count + CURVES_ROW_BYTES;
}

// Each number is written as in summary.json.
void grid_write_row(const Grid *grid, size_t run, json_t *summary, char *row) {
    const Design *design = grid->design;
    row += sprintf(row, "%zu,%s", run, json_string_value(json_object_get(summary, "digest")));
    EACH (path, design->metrics) {
        const json_t *value = metric_at(summary, *path);
        *row++ = ',';
        if (json_is_number(value))
            row += json_dumpb(value, row, CELL_BYTES, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
    }
    memcpy(curves_write(design, summary, row), "\n", 2);
}

bool grid_play(const Grid *grid, size_t run, char *row, Error *error) {
    const Design *design = grid->design;
    Scenario *scenario = grid->scenarios.items[run / design->seeds];
    json_t *summary = NULL;
    bool played = scenario_reseed(scenario, design_seed(design, run), error) &&
                  sim_run(scenario, &how.run, &summary, error);
    if (played) {
        grid_write_row(grid, run, summary, row);
    } else {
        error_prefix(error, "seed %s", seed_text(scenario->seed).digits);
        blame_setting(design, run / design->seeds, error);
    }
    json_decref(summary);
    return played;
}
