// seajam compose
#include "cli/commands.h"
#include "cli/launch/invitations.h"
#include "cli/launch/topology.h"
#include "cli/scenarios.h"
#include "lib/core/quote.h"

typedef struct {
    const char *scenario, *folder;
    Settings settings;
    Launch how;
} Options;

static const struct argp_option option_list[] = {
    {"out", 'o', "DIR", 0, "Write the topology here"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state) {
    Options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->settings;
        state->child_inputs[1] = &options->how;
        state->child_inputs[2] = &options->settings;
        return 0;
    case 'o':
        options->folder = value;
        return 0;
    case ARGP_KEY_END:
        if (!options->folder)
            argp_error(state, "name a folder with --out");
        return 0;
    default:
        if (key == ARGP_KEY_ARG && take_command(state, &options->settings))
            return 0;
        return parse_scenario_argument(key, value, state, &options->scenario);
    }
}

static void print_next_steps(const Topology *topology) {
    char *file = text_format("%s/compose.yaml", topology->folder);
    char *keys = text_format("%s/keys", topology->folder), *endpoint = topology_endpoint(topology);
    printf("Wrote %s. To run it:\n  ", file);
    shell_print(stdout, (const char *[]){"docker", "compose", "--file", file, "up",
                                         "--exit-code-from", "channel", NULL});
    if (run_speed(topology->scenario, &topology->how->run)) {
        fputs("To watch and steer it meanwhile:\n  ", stdout);
        shell_print(stdout, (const char *[]){"seajam", "view", topology->folder, NULL});
    }
    fflush(stdout);
    print_invitations(topology->scenario, endpoint, topology->how->keys ?: keys, false);
    free(endpoint);
    free(keys);
    free(file);
}

bool command_compose(int argc, char **argv, Error *error) {
    const struct argp parser = {
        option_list, parse_option, "SCENARIO [-- COMMAND...]",
        "Writes DIR/compose.yaml, with a container for each actor and program, and all that it "
        "needs: the image's files, the keys and the scenario. Results go under DIR/results. "
        "External actors get port 5555, unless --bind names another.",
        (const struct argp_child[]){{&settings_parser}, {&conduct_parser}, {&image_parser}, {0}}};
    Options options = {.how.bind = "tcp://127.0.0.1:5555"};
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &options);
    Scenario *scenario = scenario_open(options.scenario, &options.settings, error);
    Topology topology = {scenario, &options.how, options.folder, "./results"};
    bool done = scenario && topology_write(&topology, error);
    if (done)
        print_next_steps(&topology);
    scenario_destroy(scenario);
    settings_release(&options.settings);
    return done;
}
