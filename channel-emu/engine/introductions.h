// What an actor that is not a shipped one says of itself as it joins.
#pragma once

#include "channel-emu/engine/station.h"

// Gives the entry the behaviours that its actors have named.
void introductions_amend(const Emulator *emulator, const Station *first, json_t *entry);
