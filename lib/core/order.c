#include "lib/core/order.h"

#include "lib/core/clock.h"

enum { FEW = 16 };

static void take_spare(Order *order) {
    __auto_type sorted = order->spare;
    order->spare = order->moments;
    order->moments = sorted;
}

// Into as many buckets as there are moments, so that each ends near its place.
static void scatter(Order *order) {
    size_t count = order->moments.count;
    int64_t first_ns = NEVER_NS, last_ns = 0;
    EACH (moment, order->moments) {
        first_ns = earlier(first_ns, moment->time_ns);
        last_ns = later(last_ns, moment->time_ns);
    }
    int shift = 64 - __builtin_clzll((uint64_t)(last_ns - first_ns) / count | 1);
    RESIZE(order->spare, count);
    RESIZE(order->starts, count + 1);
    uint32_t *starts = memset(order->starts.items, 0, (count + 1) * sizeof *starts);
    EACH (moment, order->moments)
        starts[1 + ((moment->time_ns - first_ns) >> shift)]++;
    for (size_t i = 1; i < count; i++)
        starts[i] += starts[i - 1];
    EACH (moment, order->moments)
        order->spare.items[starts[(moment->time_ns - first_ns) >> shift]++] = *moment;
    take_spare(order);
}

// By counting those that come before each, which has no branch to mispredict.
static void rank(Order *order) {
    size_t count = order->moments.count;
    const Moment *moments = order->moments.items;
    RESIZE(order->spare, count);
    for (size_t i = 0; i < count; i++) {
        size_t place = 0;
        for (size_t j = 0; j < count; j++)
            place += moments[j].time_ns - (j < i) < moments[i].time_ns;
        order->spare.items[place] = moments[i];
    }
    take_spare(order);
}

void order_sort(Order *order) {
    if (order->moments.count <= FEW) {
        rank(order);
        return;
    }
    scatter(order);
    Moment *first = order->moments.items;
    for (size_t i = 1; i < order->moments.count; i++) {
        Moment moment = first[i], *place = first + i;
        for (; place > first && place[-1].time_ns > moment.time_ns; place--)
            *place = place[-1];
        *place = moment;
    }
}

void order_release(Order *order) {
    free(order->moments.items);
    free(order->spare.items);
    free(order->starts.items);
}
