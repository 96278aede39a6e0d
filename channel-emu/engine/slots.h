// What happens when a slot begins, and when the run ends.
#pragma once

#include "channel-emu/engine/station.h"

void slot_begin(Emulator *emulator);
void run_end(Emulator *emulator);
