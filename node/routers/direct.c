// Every destination is a neighbour.
#include "node/router.h"

static unsigned next_hop(const NodeSetup *node, unsigned destination) {
    (void)node;
    return destination;
}

const Router direct_router = {next_hop};
