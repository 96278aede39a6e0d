// `network`: what all nodes share above the modem.
#pragma once

#include "lib/actor/kind.h"

typedef struct {
    const MacKind *mac;
    const RouterKind *router;
    int64_t retries; // on each hop, or UNSET for no end
    int64_t queue;
    bool acks;
    const char *keys; // the folder with the secret that nodes on virtual modems have, or NULL
    struct {
        int64_t k, n; // packets, and the frames that they go in; 0 for no code
    } erasure;
    const void *mac_options, *router_options;

    bool reports_sinr; // some node chooses its level, so Acks tell how frames arrived
} Network;

extern const Field network_fields[];

static inline bool network_relays(const Network *network) {
    return network->router->hops != HOPS_ONE;
}

static inline bool network_is_slotted(const Network *network) {
    return network->mac->time != TIME_UNSLOTTED;
}

// What the MAC, the router and the erasure code add to each packet's frame, of their own.
int64_t network_header_bytes(const Network *network);

FieldReader read_network; // Network
FieldReader read_traffic; // a NodeSpec's `traffic` and `interval_ns`
