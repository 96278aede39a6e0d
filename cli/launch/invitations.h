// Prints, for each external actor that no program plays, the command that joins as it.
#pragma once

#include "lib/scenario/scenario.h"

void print_invitations(const Scenario *scenario, const char *endpoint, const char *key_folder);
