// Every node but the destination broadcasts each packet once.
#include "node/router.h"

#include "node/settings.h"

// Neighbours hear a packet together, and must not pass it on together.
enum { JITTER_SLOTS = 4 };

static unsigned next_hop(void *state, Actor *actor, unsigned destination, int64_t now_ns) {
    (void)state, (void)actor, (void)destination, (void)now_ns;
    return ADDRESS_ALL;
}

static int64_t admit(void *state, Actor *actor, const Parcel *packet, LastHop from) {
    (void)state, (void)packet, (void)from;
    return llround(random_between(&actor->random, 0, JITTER_SLOTS) *
                   (double)actor->setup->timing->slot_ns);
}

const Router flooding_router = {
    {{"flooding"}, HOPS_BROADCAST}, .next_hop = next_hop, .admit = admit};
