// Sounds as they come through shallow water: by many rays, of which the first few are about as loud
// as each other. The emission's power is that of them all, over the window.
#pragma once

#include "lib/signals/window.h"

// For a sound that outlasts the window.
void reverberation_add(Window *window, const Emission *emission, Random *random);

// The sound builds up or dies away in steps, as each ray's share of it begins or ends.
void reverberation_add_edge(Window *window, const Emission *emission, Random *random);
