// Every destination is a neighbour.
#include "node/router.h"

static unsigned next_hop(void *state, Actor *actor, unsigned destination, int64_t now_ns) {
    (void)state, (void)actor, (void)now_ns;
    return destination;
}

const Router direct_router = {{{"direct"}, HOPS_ONE}, .next_hop = next_hop};
