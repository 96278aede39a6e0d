// A packet at each interval, from a time of its own within the first.
#include "node/source.h"

static int64_t gap_ns(Actor *actor, int64_t interval_ns, bool is_first) {
    return is_first ? (int64_t)(random_uniform(&actor->random) * (double)interval_ns) : interval_ns;
}

const Source periodic_source = {{"every"}, gap_ns};
