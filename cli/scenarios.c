#include "cli/scenarios.h"

#include "lib/core/suggest.h"
#include "sim/catalogue.h"

#include <errno.h>

enum { SET = 0x100, SEED, IMAGE };

void settings_release(Settings *settings) {
    EACH (setting, *settings)
        free((char *)*setting);
    free(settings->items);
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
    if (key != SET && key != SEED)
        return ARGP_ERR_UNKNOWN;
    *APPEND(*(Settings *)state->input) = text_format("%s%s", key == SEED ? "seed=" : "", value);
    return 0;
}

const struct argp settings_parser = {
    (const struct argp_option[]){
        {"set", SET, "KEY=VALUE", 0,
         "Change a key of the scenario, by its dotted path; repeatable"},
        {"seed", SEED, "N", 0, "Short for --set seed=N; `random` draws one that cannot be guessed"},
        {0},
    },
    parse_option,
};

Scenario *scenario_open(const char *name, const Settings *settings, Error *error) {
    Scenario *scenario = catalogue_load(name, (Names){settings->items, settings->count}, error);
    if (!scenario)
        return NULL;
    json_t *printed = json_object();
    EACH (warning, scenario->warnings) {
        if (!json_object_get(printed, *warning))
            fprintf(stderr, "%s: warning: %s\n", program_invocation_short_name, *warning);
        json_object_set_new_nocheck(printed, *warning, json_null());
    }
    json_decref(printed);
    return scenario;
}

bool find_named_actor(const Scenario *scenario, const char *name, unsigned *actor, Error *error) {
    int found = scenario_find(scenario, name);
    *actor = found;
    if (found >= 0)
        return true;
    LIST(const char *) names = {0};
    EACH (other, scenario->actors)
        if (other == &scenario->actors.items[other->first_of_entry])
            *APPEND(names) = other->entry;
    char *advice = suggest(name, names.items, names.count);
    error_set(error, STATUS_BAD_INPUT, "%s: unknown actor `%.60s`; %s", scenario->origin, name,
              advice);
    free(advice);
    free(names.items);
    return false;
}

bool find_named_ends(const Scenario *scenario, const char *from_name, const char *to_name,
                     unsigned *from, unsigned *to, Error *error) {
    if (!find_named_actor(scenario, from_name, from, error) ||
        !find_named_actor(scenario, to_name, to, error))
        return false;
    if (*from == *to)
        return FAIL(error, STATUS_BAD_INPUT, "name two different actors");
    const ActorSpec *actors = scenario->actors.items;
    const Arrivals *arrivals = scenario->sea.arrivals;
    return !arrivals || scenario_link(scenario, *from, *to) ||
           arrivals_cover(arrivals, transect_between(actors[*from].at, actors[*to].at)) ||
           FAIL(error, STATUS_BAD_INPUT, "this link is outside the grid of `sea.arrivals`");
}

error_t parse_scenario_argument(int key, const char *value, struct argp_state *state,
                                const char **name) {
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a scenario: a file, or one of those that `seajam new` lists");
    if (key != ARGP_KEY_ARG || *name)
        return ARGP_ERR_UNKNOWN;
    *name = value;
    return 0;
}

static error_t parse_image(int key, char *value, struct argp_state *state) {
    if (key != IMAGE)
        return ARGP_ERR_UNKNOWN;
    *APPEND(*(Settings *)state->input) = text_format("programs.command.image=%s", value);
    return 0;
}

const struct argp image_parser = {
    (const struct argp_option[]){
        {"image", IMAGE, "IMAGE", 0, "In containers, run the COMMAND in this image"}, {0}},
    parse_image,
};

bool take_command(struct argp_state *state, Settings *settings) {
    int first = state->next - 1;
    if (!state->arg_num || first != state->quoted)
        return false;
    json_t *words = json_array();
    for (int i = first; i < state->argc; i++)
        if (json_array_append_new(words, json_string(state->argv[i])) != 0)
            argp_error(state, "the command is not UTF-8");
    char *yaml = yaml_from_json(words);
    *APPEND(*settings) = text_format("programs.command.command=%s", yaml);
    free(yaml);
    json_decref(words);
    state->next = state->argc;
    return true;
}
