// Questions that both halves of a node ask of its setup.
#pragma once

#include "lib/phy/frame.h"
#include "proto/seajam.pb-c.h"

static inline bool node_sends(const NodeSetup *node) {
    return node->send_to_case == NODE_SETUP__SEND_TO_PEER;
}

static inline bool node_broadcasts(const NodeSetup *node) {
    return node_sends(node) && node->peer == ADDRESS_ALL;
}

// Otherwise it only ever waits for its own Acks.
static inline bool node_receives(const NodeSetup *node) {
    return node->acknowledges || !node_sends(node) || node_broadcasts(node);
}

static inline bool node_takes_datagrams(const NodeSetup *node) {
    return *node->udp_in || *node->tun;
}

static inline bool node_has_ports(const NodeSetup *node) {
    return node_takes_datagrams(node) || *node->udp_out;
}

// NULL if frames are not authenticated.
static inline const uint8_t *node_frame_key(const NodeSetup *node) {
    return node->frame_key.len ? node->frame_key.data : NULL;
}
