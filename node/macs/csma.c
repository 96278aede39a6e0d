// Non-persistent CSMA: a node senses, and sends if it reads idle. Otherwise it backs off.
#include "node/mac.h"

static bool opportunity(const Setup *setup, int64_t now_ns, Opportunity *opportunity) {
    *opportunity = (Opportunity){
        slot_at(setup->timing, now_ns), {now_ns, now_ns + setup->timing->sense_ns}, true};
    return opportunity->slot >= 0 || slotted_opportunity(setup, now_ns, opportunity);
}

const Mac csma_mac = {{{"csma"}, TIME_UNSLOTTED},
                      unslotted_next_ns,
                      opportunity,
                      unslotted_ack_start_ns,
                      unslotted_backoff_ns};
