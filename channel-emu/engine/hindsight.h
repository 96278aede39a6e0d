// Scores what a sender would have got on each channel, in the slot that has ended.
#pragma once

#include "channel-emu/engine/station.h"

void hindsight_score(Emulator *emulator, const Station *sender);
