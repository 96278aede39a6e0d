// How programs end a run, and how a run ends its programs.
#pragma once

#include "channel-emu/server/roster.h"
#include "channel-emu/server/runners.h"

// Those that lead have ended or, if none leads, those that play have left in good order.
bool programs_are_done(const Runners *runners, const Roster *roster);

// Loses the actors whose programs have ended. False if that fails the run.
bool programs_lose_actors(const Runners *runners, Roster *roster, Error *error);

// Dismisses the actors that programs play, with `failure`, and stops the other programs.
void programs_ask_to_end(Runners *runners, Roster *roster, bool complete, const char *failure);
