// The summary's `learning`: how the first few senders did in each part of the run.
#pragma once

#include "channel-emu/medium/events.h"

#include <jansson.h>

enum { CURVE_LIMIT = 4, CURVE_POINT_LIMIT = 25 };

typedef struct {
    int entry; // its first actor, or -1 for the whole network
    double sums[CURVE_POINT_LIMIT];
} Curve;

typedef struct {
    const Scenario *scenario;
    int64_t slots, points;
    Curve items[CURVE_LIMIT];
    size_t count;
} Learning;

Learning learning_start(const Scenario *scenario);
Observer learning_observer(Learning *learning);

// Only if the summary has all of the run's slots.
void learning_add(json_t *summary, const Learning *learning);

// The first slot of a point, when that many share the slots.
static inline int64_t curve_point_start(int64_t slots, int64_t points, int64_t point) {
    return (point * slots + points - 1) / points;
}
