// How loud each sound is over time at a hydrophone, by the very rays that the mixer renders. The
// water's own few taps stand for a receiver's equaliser, and have a sound end too soon.
#pragma once

#include "channel-emu/medium/chorus.h"

typedef struct Contour Contour;

// It borrows all three.
Contour *contour_create(const Sea *sea, Water *water, Chorus *chorus, int64_t longest_delay_ns);
void contour_destroy(Contour *contour);

// As water_sounds(), but a transmission comes in pieces, one after another, each of a steady power.
// Rays are taken as they are in the middle of the time.
Sounds contour_sounds(Contour *contour, unsigned listener, Span span, Interval time);
