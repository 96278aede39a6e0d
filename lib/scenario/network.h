// `network`: what all nodes share above the modem.
#pragma once

#include "lib/actor/kind.h"

typedef struct {
    const MacKind *mac;
    const RouterKind *router;
    int64_t retries; // on each hop, or UNSET for no end
    int64_t queue;
    int64_t backoff_ns, beacon_ns; // 0 to follow the slot

    unsigned senders;   // nodes that have anything to send
    bool reports_sinr;  // some node chooses its level, so Acks tell how frames arrived
    bool hops_together; // frames go to several receivers, so those cannot each have a sequence
    int64_t reach_ns;   // the longest delay of a link that can work
} Network;

extern const Field network_fields[];

static inline bool network_relays(const Network *network) {
    return network->router->hops != HOPS_ONE;
}

FieldReader read_traffic; // a NodeSpec's `traffic` and `interval_ns`

// It runs once each node knows its destination.
bool connect_network(Reader *reader);
