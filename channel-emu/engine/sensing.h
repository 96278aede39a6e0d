// Whether a channel reads busy.
#pragma once

#include "channel-emu/engine/station.h"

// The chance that a window with this signal-to-noise ratio reads busy.
double busy_chance(const Sensing *sensing, unsigned channel, double snr, double time_bandwidth);
// The mean power of the sound that the station's sensing takes in, without the noise.
double sensed_power(Emulator *emulator, const Station *station, Span span, Interval window);
