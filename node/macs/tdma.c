// The slots go round the nodes that send, one to each in turn.
#include "node/mac.h"

#include "node/settings.h"

static int64_t next_ns(const Setup *setup, int64_t from_ns) {
    const NetworkSetup *network = node_network(setup->node);
    int64_t slot = slot_from(setup->timing, from_ns);
    if (slot >= 0)
        slot += (network->turn + network->turns - slot % network->turns) % network->turns;
    return slot_start_ns(setup->timing, slot);
}

static bool opportunity(const Setup *setup, int64_t now_ns, Opportunity *opportunity) {
    const NetworkSetup *network = node_network(setup->node);
    bool in_time = slotted_opportunity(setup, now_ns, opportunity);
    opportunity->may_send &= opportunity->slot % network->turns == network->turn;
    return in_time;
}

const Mac tdma_mac = {{{"tdma"}, TIME_OWN_SLOTS}, next_ns, opportunity, slotted_ack_start_ns};
