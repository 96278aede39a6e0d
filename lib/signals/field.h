// A training scene of real water, with links and jammers that follow no one standard.
#pragma once

#include "lib/signals/window.h"

// Each signal's level is set against the sound in its own sub-band: up to `snr_db` above it.
Scene scene_field;
