// The rows of a run's CSV files, and the live line for a frame. docs/results.md has the columns.
#pragma once

#include "channel-emu/engine/emulator.h"

extern const char trace_header[], emissions_header[], verdicts_header[];

void trace_flight(FILE *file, const Scenario *scenario, const Flight *flight);
void trace_emission(FILE *file, const Scenario *scenario, const Transmission *transmission);
void trace_verdicts(FILE *file, const Scenario *scenario, const Verdicts *verdicts,
                    const Verdict *truth);

void trace_live(FILE *file, const Scenario *scenario, const Flight *flight);
