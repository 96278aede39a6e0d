// What loses a frame between its sender and a receiver that is free for it.
#pragma once

#include "channel-emu/engine/station.h"

static inline Arrival arrival_of(const Emulator *emulator, Flight *flight, unsigned listener) {
    const Transmission *sent = &flight->transmission;
    float fade;
    Tap tap = water_carry(emulator->water, sent, listener, &fade);
    return (Arrival){
        {sent->start_ns + tap.delay_ns, sent->end_ns + tap.delay_ns, sent->power * tap.gain, sent},
        flight,
        fade};
}

// Why a modem does not lock on it, or FATE_DELIVERED if it does.
Fate link_lock(const Emulator *emulator, const Arrival *arrival, unsigned listener);
// Whether it survives the noise and the other sounds.
Reception link_judge(Emulator *emulator, Station *station, const Arrival *arrival, Sounds sounds);
// The measured chance that it is lost all the same.
double link_frame_loss(const Emulator *emulator, unsigned from, unsigned to);
