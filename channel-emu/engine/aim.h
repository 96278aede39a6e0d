// When a jammer must emit.
#pragma once

#include "channel-emu/engine/station.h"

// `victim` is set to the sender that it can hurt most, if any.
Aim aim_find(const Emulator *emulator, const Station *jammer, const Station **victim);
