// A modem's receiving.
#pragma once

#include "channel-emu/engine/station.h"

static inline bool receiver_has_work(const Emulator *emulator, const Station *station) {
    const Receiver *receiver = &station->receiver;
    return receiver->flights_met < emulator->landed + emulator->launches.count ||
           receiver->coming.count || receiver->locked.count;
}
void receiver_tune(Emulator *emulator, Station *station, const Listen *listen);
// Works through what has arrived by now.
void receiver_catch_up(Emulator *emulator, Station *station);
// Gives up the frames being received.
void receiver_interrupt(Emulator *emulator, Station *station, Fate fate);
// Gives up those that are still on their way too.
void receiver_shut_down(Emulator *emulator, Station *station);
