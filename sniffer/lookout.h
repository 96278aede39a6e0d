// Decides when to take windows. It follows each channel's level, and asks for one look at every
// new stretch of steady sound, whenever that came and whoever made it.
#pragma once

#include "lib/core/clock.h"
#include "lib/core/memory.h"
#include "proto/seajam.pb-c.h"

#include <stdbool.h>

typedef struct Lookout Lookout;

typedef struct {
    int64_t start_ns;
    SLICE(uint32_t) channels; // those that it is taken for; none for the first, which is for all
} Look;

typedef SLICE(const Look) Looks;

Lookout *lookout_create(unsigned channels, int64_t window_ns);
void lookout_destroy(Lookout *lookout);

// Takes the levels over a time, one for each channel, and gives at least one window that has ended
// by the end of it. The first starts at `earliest_ns` or later, if there is room. They are valid
// until the next call.
Looks lookout_plan(Lookout *lookout, Levels *const *levels, Interval time, int64_t earliest_ns);
