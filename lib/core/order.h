// Sorts by time, in linear time for times that are spread out.
#pragma once

#include "lib/core/memory.h"

#include <stdint.h>

typedef struct {
    int64_t time_ns;
    size_t index; // of whatever it stands for
} Moment;

// Starts zeroed. Fill `moments`; the rest is room to work in.
typedef struct {
    LIST(Moment) moments, spare;
    LIST(uint32_t) starts;
} Order;

// Equal times keep their order.
void order_sort(Order *order);
void order_release(Order *order);
