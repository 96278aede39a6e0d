// Actors that steer themselves.
#pragma once

#include "channel-emu/engine/station.h"

// The first two give NULL for one that may not.
Helm *helm_brief(const Station *station, Arena *arena);
Place *helm_position(const Emulator *emulator, const Station *station, Arena *arena);
bool helm_check(const Station *station, const Course *course, Error *error);
void helm_take(Emulator *emulator, Station *station, const Course *course);
// Replaces the waypoints of the entry, in the summary's setting, with the way that it took.
void helm_amend(const Emulator *emulator, const Station *first, json_t *entry);
