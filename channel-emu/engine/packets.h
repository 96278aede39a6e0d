// Modems' packets.
#pragma once

#include "channel-emu/engine/station.h"

// Fills in what follows from its bytes, as it is sent.
void packet_label(const Emulator *emulator, Flight *flight);
// As link_judge(), part by part. The first that is lost gives the fate.
void packet_judge(Emulator *emulator, Station *station, Arrival *arrival, Sounds sounds,
                  Reception *whole);
Measurement *packet_measure(const Emulator *emulator, const Arrival *arrival, unsigned listener,
                            Arena *arena);
