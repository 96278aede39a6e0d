// The suspects in one sub-band: some tones, and one of each other kind.
#pragma once

#include "lib/detection/background.h"
#include "lib/detection/suspect.h"

enum { WIDE_SUSPECT, RESTLESS_SUSPECT, FIRST_TONE_SUSPECT, SUSPECT_LIMIT = 7 };

// It starts zeroed.
typedef struct {
    Suspect suspects[SUSPECT_LIMIT];
} Lineup;

// One window of one sub-band.
typedef struct {
    int64_t window;
    unsigned subband;
    const Belief *belief;
    float suspicion; // the probability of a jammer, by this window alone
    float usual_db;
    bool is_barrage; // noise has flooded it
} Sighting;

// Draws the clues from a sighting, and gives each to its suspect.
void lineup_update(Lineup *lineup, const Tuning *tuning, const Sighting *sighting);

// Whether it is as even in time as noise or a chirp is, and clicks or the edge of a sound are not.
bool sound_is_even(const Measures *sound);
