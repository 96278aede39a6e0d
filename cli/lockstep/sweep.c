#include "cli/lockstep/sweep.h"

#include "cli/launch/private_folder.h"
#include "cli/lockstep/lockstep.h"
#include "cli/runner/process.h"
#include "lib/core/file.h"
#include "lib/core/interrupt.h"
#include "lib/core/json.h"
#include "lib/scenario/ports.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TRIAL_LIMIT = 8, HASHED_LIMIT_BYTES = 256 << 20 };

static const json_t *columns; // of the sweep, once they are settled

bool lockstep_check_parallel(const Scenario *scenario, Error *error) {
    EACH (actor, scenario->actors) {
        const char *path = actor->role == ROLE__MODEM
                               ? port_after(actor, PTY_SCHEME) ?: port_after(actor, PIPE_SCHEME)
                               : NULL;
        if (actor_has_port(actor) && (!path || strchr(path, '/')))
            return BLAME(actor->source, error,
                         "runs at the same time would share its port; leave out --jobs");
    }
    return true;
}

// The paths of the programs' numbers in a summary, as an object's keys.
static json_t *columns_of(json_t *summary) {
    json_t *paths = json_object(), *outcome, *value;
    const char *program, *name;
    Arena arena = {0};
    json_object_foreach (json_object_get(summary, "programs"), program, outcome) {
        const char *prefix = arena_format(&arena, "programs.%s", program);
        json_object_set_new(paths, arena_format(&arena, "%s.failed", prefix), json_null());
        json_object_set_new(paths, arena_format(&arena, "%s.status", prefix), json_null());
        json_object_foreach (json_object_get(outcome, "metrics"), name, value)
            json_object_set_new(paths, arena_format(&arena, "%s.metrics.%s", prefix, name),
                                json_null());
    }
    arena_release(&arena);
    return paths;
}

static bool check_columns(json_t *summary, Error *error) {
    json_t *paths = columns_of(summary), *value;
    const char *path;
    bool known = true;
    json_object_foreach (paths, path, value)
        known = known && (json_object_get(columns, path) ||
                          FAIL(error, STATUS_BAD_INPUT,
                               "%s has no column, since the trial runs did not report it; have the "
                               "program report it in every run, as `nan` if need be",
                               path));
    json_decref(paths);
    return known;
}

// A sweep's cells are numbers.
static bool count_failures(json_t *summary, Error *error) {
    const char *name;
    json_t *outcome;
    json_object_foreach (json_object_get(summary, "programs"), name, outcome) {
        if (json_integer_value(json_object_get(outcome, "status")) == NOT_STARTED_STATUS)
            return FAIL(error, STATUS_FAILED, "program `%s` %s", name, text_at(outcome, "ending"));
        json_object_set_new(outcome, "failed",
                            json_integer(json_is_true(json_object_get(outcome, "failed"))));
    }
    return true;
}

// Thousands of runs would bury the table under their ports' and programs' lines.
static bool play(const Scenario *scenario, json_t **summary, Error *error) {
    int shown = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), hidden = open("/dev/null", O_WRONLY);
    dup2(hidden, STDERR_FILENO);
    close(hidden);
    Launch how = {.run = {.quiet = true, .lockstep = true},
                  .most_wall_s = scenario->endless ? ENDLESS_TIMEOUT_S : 0};
    bool played = launch_lockstep(scenario, &how, summary, error);
    dup2(shown, STDERR_FILENO);
    close(shown);
    if (interrupt_cause())
        return FAIL(error, STATUS_FAILED, "%s", interrupt_cause());
    return played && count_failures(*summary, error) &&
           (!columns || check_columns(*summary, error));
}

// It makes its ports in a folder of its own.
static bool play_apart(const Scenario *scenario, json_t **summary, Error *error) {
    PrivateFolder folder;
    if (!private_folder_create(&folder, NULL, NULL, error))
        return false;
    int before = open(".", O_PATH | O_CLOEXEC);
    bool played = (chdir(folder.path) == 0 || file_blame(folder.path, errno, error)) &&
                  play(scenario, summary, error);
    played = (fchdir(before) == 0 || file_blame(".", errno, error)) && played;
    close(before);
    private_folder_remove(&folder);
    return played;
}

// The program, and the script that it is given. Later words may name files that it writes.
static void hash_named_files(crypto_generichash_state *hash, const ProgramSpec *program) {
    EACH (word, program->command) {
        char *path = text_format("%s/%s", **word == '/' ? "" : program->folder, *word);
        struct stat status;
        size_t size;
        bool is_code = word - program->command.items < 2 && stat(path, &status) == 0 &&
                       S_ISREG(status.st_mode);
        char *bytes = is_code ? file_read(path, HASHED_LIMIT_BYTES, &size, &(Error){0}) : NULL;
        if (bytes)
            crypto_generichash_update(hash, (uint8_t *)bytes, size);
        free(bytes);
        free(path);
    }
}

// Only a run tells which metrics the programs report, so it plays the first seed of some settings,
// and adds their columns. The caller frees the text, which changes with the programs' files.
static char *play_trials(Sweep *sweep, Error *error) {
    uint8_t digest[crypto_generichash_BYTES];
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, NULL, 0, sizeof digest);
    size_t settings = design_settings(&sweep->design),
           trials = earlier((int64_t)settings, TRIAL_LIMIT);
    for (size_t trial = 0; trial < trials; trial++) {
        size_t run = trial * (settings - 1) / later(1, (int64_t)trials - 1) * sweep->design.seeds;
        const Scenario *scenario = grid_scenario(&sweep->grid, run, error);
        if (!scenario)
            return NULL;
        EACH (program, scenario->programs)
            hash_named_files(&hash, program);
        json_t *summary = NULL;
        bool played = play(scenario, &summary, error);
        json_object_update_new(sweep->grid.metrics, columns_of(summary));
        json_decref(summary);
        if (!played) {
            grid_blame_run(&sweep->grid, run, error);
            return NULL;
        }
    }
    columns = sweep->grid.metrics;
    crypto_generichash_final(&hash, digest, sizeof digest);
    return sodium_bin2hex(allocate(2, sizeof digest + 1), 2 * sizeof digest + 1, digest,
                          sizeof digest);
}

// A sweep that stops kills its workers.
static void remove_ports(Sweep *sweep) {
    const Scenario *scenario = grid_scenario(&sweep->grid, 0, &(Error){0});
    if (scenario)
        EACH (actor, scenario->actors)
            if (actor->role == ROLE__MODEM && port_after(actor, PTY_SCHEME))
                pty_remove_left_over(port_after(actor, PTY_SCHEME));
}

bool lockstep_sweep(Sweep *sweep, unsigned jobs, Error *error) {
    interrupt_catch();
    columns = NULL;
    char *programs = play_trials(sweep, error);
    bool played = programs && sweep_open(sweep, "/proc/self/exe", programs, error) &&
                  sweep_play(sweep, jobs > 1 ? play_apart : play, jobs ?: 1, error);
    if (!played)
        remove_ports(sweep);
    free(programs);
    return played;
}
