// A packet goes to the node's `via`, or with none to its destination. A reply retraces the way that
// its destination's packets came by, so a route need be named in one direction only.
#include "node/router.h"

#include "node/settings.h"

typedef struct {
    unsigned origin, hop;
} WayBack;

typedef LIST(WayBack) WaysBack;

static void *create(Actor *actor, int64_t now_ns) {
    (void)actor, (void)now_ns;
    return NEW(WaysBack);
}

static void destroy(void *ways) {
    free(((WaysBack *)ways)->items);
    free(ways);
}

static WayBack *way_to(WaysBack *ways, unsigned origin) {
    EACH (way, *ways)
        if (way->origin == origin)
            return way;
    return NULL;
}

static unsigned next_hop(void *ways, Actor *actor, unsigned destination, int64_t now_ns) {
    (void)now_ns;
    const NodeSetup *node = actor->setup->node;
    const NetworkSetup *network = node_network(node);
    const WayBack *way = way_to(ways, destination);
    bool is_named =
        network->has_via && (!way || (*network->traffic && destination == network->destination));
    return is_named ? node->peer : way ? way->hop : destination;
}

static int64_t admit(void *state, Actor *actor, const Parcel *packet, LastHop from) {
    (void)actor;
    WaysBack *ways = state;
    if (!way_to(ways, packet->origin))
        *APPEND(*ways) = (WayBack){packet->origin, from.address};
    return 0;
}

const Router static_router = {{{"static"}, HOPS_NAMED}, create, destroy, next_hop, admit};
