// The sounds of real water, drawn at random and far more varied than any one place: coloured and
// filtered noise, machinery, whale calls, whistles, bursts and snaps.
#pragma once

#include "lib/signals/window.h"

// The power that was put in a sub-band.
typedef struct {
    double steady;  // noise, machinery and low calls
    double passing; // whistles and bursts
    double noise;   // the part of `steady` that is noise
} Ambience;

// Adds all but snaps to the window's synthesiser, and describes each sub-band.
void ambience_add(Window *window, Ambience *ambience, Random *random);

// Adds snaps, clicks and swell to the finished samples, sized against the noise.
void ambience_add_snaps(Window *window, const Ambience *ambience, Random *random);

// Gives the emission up to four echoes of at most this gain, each with its own Doppler and fading.
void ambience_add_echoes(const Window *window, Emission *emission, double most_gain,
                         Random *random);
