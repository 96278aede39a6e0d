// Places in the water. x is east and y is north.
#pragma once

#include "lib/core/memory.h"

#include <math.h>

enum { FARTHEST_M = 10000000, DEEPEST_M = 11000 };

// Where a grid has its points, along one axis.
typedef SLICE(double) Ticks;

typedef struct {
    double x_m, y_m, depth_m;
} Position;

// Two depths, and how far apart they are over the ground.
typedef struct {
    double from_depth_m, to_depth_m, range_m;
} Transect;

static inline double distance_m2(Position a, Position b) {
    double x = a.x_m - b.x_m, y = a.y_m - b.y_m, z = a.depth_m - b.depth_m;
    return x * x + y * y + z * z;
}

static inline double distance_m(Position a, Position b) {
    return sqrt(distance_m2(a, b));
}

static inline Transect transect_between(Position from, Position to) {
    return (Transect){from.depth_m, to.depth_m, hypot(to.x_m - from.x_m, to.y_m - from.y_m)};
}

// That share of the way from one to the other.
static inline Position position_between(Position from, Position to, double share) {
    return (Position){from.x_m + share * (to.x_m - from.x_m),
                      from.y_m + share * (to.y_m - from.y_m),
                      from.depth_m + share * (to.depth_m - from.depth_m)};
}

// By depth, then by x, then by y.
static inline int position_compare(Position a, Position b) {
    double first = a.depth_m - b.depth_m ?: a.x_m - b.x_m ?: a.y_m - b.y_m;
    return (first > 0) - (first < 0);
}

// To the nearest of the values that lie about that share apart, within a factor of two.
static inline double round_to_share(double value, double share) {
    int exponent;
    double steps = round(0.75 / share), fraction = frexp(value, &exponent);
    return ldexp(round(fraction * steps) / steps, exponent);
}
