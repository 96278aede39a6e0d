// Depth-based routing, for sinks at the surface. A node passes a packet on if it is shallower than
// the sender. The more it gains, the sooner it does so, and it gives way to a copy from higher up.
#include "node/router.h"

#include "node/settings.h"

// The hold falls with the depth gained, to nothing at a link's full range. It counts in slots,
// since a copy may take one to be heard whole.
enum { LONGEST_HOLD_SLOTS = 4 };
static const double nominal_speed_mps = 1500;

static double depth_m(const Actor *actor) {
    return node_network(actor->setup->node)->depth_m;
}

static unsigned next_hop(void *state, Actor *actor, unsigned destination, int64_t now_ns) {
    (void)state, (void)actor, (void)destination, (void)now_ns;
    return ADDRESS_ALL;
}

static int64_t admit(void *state, Actor *actor, const Parcel *packet, LastHop from) {
    (void)state, (void)packet;
    double gain_m = from.depth_m - depth_m(actor);
    double range_m =
        fmax(gain_m, nominal_speed_mps * to_seconds(node_network(actor->setup->node)->reach_ns));
    if (gain_m <= ROUTE_DEPTH_STEP_M)
        return NEVER_NS;
    // A slot of jitter parts those at one depth.
    double slots = LONGEST_HOLD_SLOTS * (1 - gain_m / range_m) + random_uniform(&actor->random);
    return llround(slots * (double)actor->setup->timing->slot_ns);
}

static bool yields_to(const Actor *actor, LastHop other) {
    return other.depth_m <= depth_m(actor) + ROUTE_DEPTH_STEP_M;
}

const Router dbr_router = {{{"dbr"}, HOPS_BROADCAST, .knows_depth = true},
                           .next_hop = next_hop,
                           .admit = admit,
                           .yields_to = yields_to};
