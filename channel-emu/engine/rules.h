// What a plan may ask for.
#pragma once

#include "channel-emu/engine/station.h"

bool plan_check(const Emulator *emulator, const Station *station, const Plan *plan, Error *error);
