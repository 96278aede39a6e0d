// An actor's own part of the scenario.
#pragma once

#include "channel-emu/engine/station.h"

// Notes that the station needs its setup, if that has changed since it was last told.
void briefing_update(Emulator *emulator, Station *station);
// Call it before the station takes a new spec.
void briefing_note_change(Emulator *emulator, Station *station, const ActorSpec *spec);
// As briefing_update(), for when actors have only moved.
void briefing_follow(Emulator *emulator, Station *station);
