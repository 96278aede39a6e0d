// Where the actors have been. The geometry moves them once a slot, but a waveform needs them to
// glide, and needs to know where a source was when its sound left. Times are seconds from the start
// of slot 0.
#pragma once

#include "channel-emu/medium/geometry.h"

typedef struct Courses Courses;

Courses *courses_create(const Scenario *scenario);
void courses_destroy(Courses *courses);

// Call it as each slot begins. It forgets what held only until `before_s`.
void courses_follow(Courses *courses, const Geometry *geometry, double now_s, double before_s);

// For as far back as it remembers.
bool courses_is_still(const Courses *courses, unsigned actor);

// Beyond the latest slot's start, the actor keeps to its route.
Position courses_position(const Courses *courses, unsigned actor, double time_s);
