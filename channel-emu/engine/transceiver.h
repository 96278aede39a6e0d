// A modem's queues of commands: sensing and transmitting.
#pragma once

#include "channel-emu/engine/station.h"

void transceiver_take_orders(Emulator *emulator, Station *station, const Plan *plan);
void transceiver_cancel_orders(Emulator *emulator, Station *station);
// Also cuts short what it is sending.
void transceiver_fall_silent(Emulator *emulator, Station *station);
void transceiver_sense(Emulator *emulator, Station *station);
void transceiver_transmit(Emulator *emulator, Station *station);
