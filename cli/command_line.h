// `-- COMMAND...` and --image, which add the program `command` to a scenario.
#pragma once

#include "cli/scenarios.h"

// A child parser for --image. Its input is a Settings.
extern const struct argp image_parser;

// For ARGP_KEY_ARG, under ARGP_IN_ORDER. If this argument is the first after a `--` that follows a
// scenario, it takes all that are left, and is true.
bool take_command(struct argp_state *state, Settings *settings);
