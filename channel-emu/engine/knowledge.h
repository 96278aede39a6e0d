// The truths that some actors are told.
#pragma once

#include "channel-emu/engine/station.h"

// Works a sender's gains out again if they no longer hold, and says whether it did.
bool gains_update(const Emulator *emulator, Station *sender);
// The truth about a channel, as this sensor would meet it.
ChannelModel true_model(const Emulator *emulator, const Station *sensor, unsigned channel);
// The same, but with the primaries that `victim` can hear.
ChannelModel victim_model(const Emulator *emulator, const Station *victim, const Station *sensor,
                          unsigned channel);
