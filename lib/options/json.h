// A struct of options as JSON text, with numbers in their base units: the form in which a
// behaviour's options travel from the scenario to its actor.
#pragma once

#include "lib/options/fields.h"

// The text lives in the arena.
char *options_format(const Field *fields, const void *options, Arena *arena);

// The options live in the reader's arena. Empty text gives the defaults.
bool options_parse(Reader *reader, const Field *fields, const char *text, void *options);
