#include "node/routers/beacons.h"

const Field beacon_fields[] = {
    {"beacon", read_duration, MEMBER(BeaconOptions, period_ns), .least = 1, .most = 1e6},
    {0},
};

// Under TDMA, a node may send in only one slot of a round.
int64_t beacon_period_ns(const Stack *stack) {
    enum { EXCHANGES = 40, ROUNDS = 6 };
    int64_t round = stack->mac->kind.time == TIME_OWN_SLOTS ? stack_network(stack)->turns : 1;
    int64_t exchanges = later(EXCHANGES, ROUNDS * round);
    return ((const BeaconOptions *)stack->router_options)->period_ns
               ?: exchanges * link_exchange_ns(stack);
}
