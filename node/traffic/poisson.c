// Packets at random times.
#include "node/source.h"

static int64_t gap_ns(Actor *actor, int64_t interval_ns, bool is_first) {
    (void)is_first;
    return llround(-log1p(-random_uniform(&actor->random)) * (double)interval_ns);
}

const Source poisson_source = {{"poisson"}, gap_ns};
