// Which of the jammers' bursts a sniffer catches.
#pragma once

#include "channel-emu/engine/station.h"

void bursts_add(Emulator *emulator, Station *sniffer, const Transmission *jamming);
// A window has held this sound.
void bursts_note_seen(Station *sniffer, unsigned channel, const Sound *jamming);
void bursts_note_verdicts(Emulator *emulator, Station *sniffer);
// Counts as missed those that can no longer be caught; at the run's end, all that could have been.
void bursts_settle(Emulator *emulator, Station *sniffer, bool run_is_over);
