// The rays that join two places in water that is the same at every range, between a flat surface
// and a flat bottom.
#pragma once

#include "lib/acoustics/boundaries.h"
#include "lib/acoustics/profile.h"
#include "lib/acoustics/ray.h"

// The profile reaches from the surface to the bottom, and the first depth is the shallower. It
// adds to the list, in no order.
void eigenrays_find(Profile profile, const Bottom *bottom, Transect transect, RayList *rays);
