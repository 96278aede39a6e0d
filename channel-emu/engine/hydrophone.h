// A sniffer's levels, windows and verdicts.
#pragma once

#include "channel-emu/engine/station.h"

void hydrophone_take_orders(Emulator *emulator, Station *station, const Plan *plan);
void hydrophone_sample(Emulator *emulator, Station *station);
void hydrophone_score(Emulator *emulator, Station *station);
// Hands the latest verdicts to the nodes that the sniffer reports to.
void hydrophone_report(Emulator *emulator, Station *station);
