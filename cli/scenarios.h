// How the subcommands take a scenario: its name, --set and --seed.
#pragma once

#include "lib/scenario/scenario.h"

#include <argp.h>

// Each is PATH=VALUE, and is owned by the list. Starts zeroed.
typedef LIST(const char *) Settings;

// A child parser for --set and --seed. Its input is a Settings.
extern const struct argp settings_parser;

void settings_release(Settings *settings);

// Reads a file or a shipped scenario, and checks the names of its policies, strategies and metrics.
Scenario *scenario_open_quietly(const char *name, const Settings *settings, Error *error);

// The same, and prints its warnings.
Scenario *scenario_open(const char *name, const Settings *settings, Error *error);

// Prints those that are not yet keys of the object `printed`, and adds them to it.
void print_warnings(const Scenario *scenario, json_t *printed);

// As scenario_find(), for a name that the user has typed.
bool find_named_actor(const Scenario *scenario, const char *name, unsigned *actor, Error *error);

// For a parser's default case: takes the one SCENARIO argument, and insists on it.
error_t parse_scenario_argument(int key, const char *value, struct argp_state *state,
                                const char **name);
