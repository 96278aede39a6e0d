// seajam new
#include "cli/commands.h"
#include "lib/core/file.h"
#include "lib/core/suggest.h"
#include "lib/scenario/scenario.h"

#include <argp.h>

static error_t parse_argument(int key, char *value, struct argp_state *state) {
    if (key != ARGP_KEY_ARG || state->arg_num > 1)
        return ARGP_ERR_UNKNOWN;
    ((const char **)state->input)[state->arg_num] = value;
    return 0;
}

static char *name_of(const Asset *scenario, Arena *arena) {
    return arena_format(arena, "%.*s", (int)strcspn(scenario->name, "."), scenario->name);
}

static bool list(Arena *arena, Error *error) {
    for (const Asset *shipped = shipped_scenarios; shipped->name; shipped++) {
        const Tree *tree =
            tree_parse(shipped->text, shipped->size, shipped->name, true, arena, error);
        if (!tree)
            return false;
        printf("%-20s%s\n", name_of(shipped, arena), tree_get(tree, "title")->text);
    }
    puts("\n`seajam new NAME` copies one here, and `seajam run NAME` runs it as it is.");
    return true;
}

static bool blame_name(const char *name, Arena *arena, Error *error) {
    LIST(const char *) names = {0};
    for (const Asset *shipped = shipped_scenarios; shipped->name; shipped++)
        *APPEND(names) = name_of(shipped, arena);
    char *advice = suggest(name, names.items, names.count);
    error_set(error, STATUS_BAD_INPUT, "no shipped scenario `%s`; %s", name, advice);
    free(advice);
    free(names.items);
    return false;
}

static bool copy(const Asset *shipped, const char *path, Error *error) {
    FILE *file = file_create_new(path, error);
    if (!file)
        return false;
    fwrite(shipped->text, 1, shipped->size, file);
    if (!file_close(file, path, error))
        return false;
    printf("Wrote %s. Edit it, and then: seajam run %s\n", path, path);
    return true;
}

bool command_new(int argc, char **argv, Error *error) {
    const char *arguments[2] = {NULL};
    argp_parse(
        &(struct argp){NULL, parse_argument, "[NAME [FILE]]",
                       "Copies a shipped scenario to NAME.yaml, or to FILE, for you to edit. "
                       "With no name, lists them."},
        argc, argv, 0, NULL, arguments);
    const char *name = arguments[0], *path = arguments[1];
    const Asset *shipped = name ? scenario_shipped(name) : NULL;
    Arena arena = {0};
    bool done = shipped ? copy(shipped, path ? path : shipped->name, error)
                : name  ? blame_name(name, &arena, error)
                        : list(&arena, error);
    arena_release(&arena);
    return done;
}
