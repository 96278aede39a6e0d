// A sound-speed profile. The speed is linear between its points.
#pragma once

#include "lib/core/arena.h"
#include "lib/core/memory.h"

enum { PROFILE_LIMIT = 100 }; // points; a longer one is thinned

typedef struct {
    double depth_m, speed_mps;
} ProfilePoint;

// Depths ascend.
typedef SLICE(ProfilePoint) Profile;

double profile_speed_mps(Profile profile, double depth_m);

// Drops the points that a straight line passes within 0.1 m/s of, and more if that leaves too
// many. Gives the tolerance that it used, or 0 if the profile was short enough.
double profile_thin(Profile *profile);

// From the surface to that depth. It holds the top speed above its first point, and below its last
// the speed grows with pressure alone.
Profile profile_fit(Profile profile, double depth_m, Arena *arena);
