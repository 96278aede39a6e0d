// Quantities in the commands' options. A wrong one ends the program with a message, as argp does.
#pragma once

#include "lib/acoustics/sea.h"
#include "lib/core/option.h"
#include "lib/options/quantity.h"

// With any of the unit's spellings in a scenario.
double option_quantity(struct argp_state *state, const char *option, const char *text, Unit unit,
                       double least, double most);

// These two also take a radio's MHz and GHz. A band is LOW:HIGH.
Span option_band(struct argp_state *state, const char *text);
double option_rate(struct argp_state *state, const char *text);
