// How the subcommands take a scenario: its name, --set, --seed and `-- COMMAND...`.
#pragma once

#include "lib/scenario/scenario.h"

#include <argp.h>

// Each is PATH=VALUE, and is owned by the list. Starts zeroed.
typedef LIST(const char *) Settings;

// A child parser for --set and --seed. Its input is a Settings.
extern const struct argp settings_parser;

void settings_release(Settings *settings);

// Reads and checks a file or a shipped scenario, and prints its warnings.
Scenario *scenario_open(const char *name, const Settings *settings, Error *error);

// Fails, suggesting the nearest name, if there is no such actor.
bool find_named_actor(const Scenario *scenario, const char *name, unsigned *actor, Error *error);

// The actors that the user has named as a link's ends. Fails unless the sea has a way between them.
bool find_named_ends(const Scenario *scenario, const char *from_name, const char *to_name,
                     unsigned *from, unsigned *to, Error *error);

// For a parser's default case: takes the one SCENARIO argument, and insists on it.
error_t parse_scenario_argument(int key, const char *value, struct argp_state *state,
                                const char **name);

// ---- These add the program `command` to a scenario ----

// A child parser for --image. Its input is a Settings.
extern const struct argp image_parser;

// For ARGP_KEY_ARG, under ARGP_IN_ORDER. If this argument is the first after a `--` that follows a
// scenario, it takes all that are left, and is true.
bool take_command(struct argp_state *state, Settings *settings);
