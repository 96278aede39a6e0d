// Lists that a key can hold.
#pragma once

#include "lib/core/memory.h"

enum { UNSET = -1 }; // an optional whole number that is left out

typedef SLICE(double) Numbers;
typedef SLICE(const char *) Names;
typedef LIST(const char *) Warnings;

// A list gives one value a channel, and repeats if there are more channels.
static inline double for_channel(Numbers values, unsigned channel) {
    return values.items[values.count > 1 ? channel % values.count : 0];
}
