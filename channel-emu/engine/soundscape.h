// The sound at a sniffer.
#pragma once

#include "channel-emu/engine/station.h"

// Puts each channel's levels in the inbox.
void soundscape_meter(Emulator *emulator, Station *station, Interval time);
void soundscape_render(Emulator *emulator, Station *station, Interval window, float *samples);
// It also notes the bursts that the window holds.
Verdict soundscape_truth(Emulator *emulator, Station *station, unsigned channel, Interval window);
