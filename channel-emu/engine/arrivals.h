// The frames on their way to a receiver.
#pragma once

#include "channel-emu/engine/station.h"

static inline bool overhears(const Station *station) {
    return station->spec.device->hears == HEARS_ALL_FRAMES;
}
void arrival_give_up(const Station *station, const Arrival *arrival, Fate fate, int culprit);
// Whether anything depends on how it ends.
bool arrival_matters(const Emulator *emulator, const Station *station, const Arrival *arrival);
// Takes a flight that has just begun, and tells those whom it may wake.
void arrivals_announce(Emulator *emulator, Flight *flight);
// Adds those that have begun since the last call, and puts them all in order.
void arrivals_gather(Emulator *emulator, Station *station);
// Call it when the station has gathered, and then been tuned.
void arrivals_retune(Emulator *emulator, Station *station, Span before);
// Sets the timer for the next that is to wake it.
void arrivals_schedule(Emulator *emulator, const Station *station);
