// A run in which one actor plays a recording, and what another hears is written down.
#pragma once

#include "lib/recordings/sound_file.h"
#include "lib/scenario/scenario.h"

typedef struct {
    unsigned from, to;
    const char *name; // of the recording
    SoundReader *reader;
    SoundWriter *writer;
    double full_scale_db;

    double written_s, clipped_s; // the results
} Session;

// It goes on past the scenario's slots if it must, and spoils the scenario for any other use.
bool session_play(Session *session, Scenario *scenario, Error *error);
