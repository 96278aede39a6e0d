// Remembers how loud each sub-band has lately been. Within one window, noise that fills the band
// looks just like the water: only the change against what came before gives it away.
#pragma once

#include "lib/detection/detector.h"
#include "lib/detection/tuning.h"

typedef struct {
    float usual_db;  // the sub-band's recent power without its lines; infinite until that is known
    bool is_louder;  // than it has been, for whatever cause
    bool is_flooded; // its whole width rose suddenly, and has stayed up
    bool is_skirt;   // but by so little, beside a louder sound, that it may be only part of that
} Change;

typedef struct Background Background;

Background *background_create(const Tuning *tuning);
void background_destroy(Background *background);

// Compares the next window with the past, and remembers it. There is an item for each sub-band.
void background_compare(Background *background, const Belief *beliefs, Change *changes);

// A flood becomes the new background after some seconds, unless this is called for each window.
void background_hold(Background *background, unsigned subband);
