// What nodes and modems draw.
#pragma once

#include "channel-emu/engine/station.h"

// Call it whenever a station has begun or ceased to listen.
void battery_settle(Emulator *emulator, Station *station);
// False if it has too little left, and so goes flat instead.
bool battery_send(Emulator *emulator, Station *station, const Transmission *sent);
void battery_sense(Emulator *emulator, Station *station, Interval window);
void battery_go_flat(Emulator *emulator, Station *station);
