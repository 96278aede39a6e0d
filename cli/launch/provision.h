// What a launcher hands to the programs of a run, however it starts them.
#pragma once

#include "channel-emu/output/run.h"

// A command. Starts zeroed; the words are borrowed, or live in an arena.
typedef LIST(const char *) Words;

// An external actor that no program plays.
static inline bool joins_by_hand(const Scenario *scenario, const ActorSpec *actor) {
    return actor->external && !program_playing(scenario->programs, actor->name);
}

// Makes the folder, for this user alone, and a new key in it for the emulator, each actor and each
// program.
bool provision_write_keys(const Scenario *scenario, const char *folder, Error *error);

// Fails, as bad input, unless the folder holds keys for the emulator and all that the run
// starts.
bool provision_check_keys(const Scenario *scenario, const char *folder, Error *error);

// Adds the options by which seajam-channel gets all of `run` but its folder.
void provision_add_run_options(Words *command, const RunOptions *run, Arena *arena);
