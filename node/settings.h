// Questions that the layers of a node ask of its setup.
#pragma once

#include "node/parcel.h"
#include "proto/seajam.pb-c.h"

static inline bool node_sends(const NodeSetup *node) {
    return node->send_to_case == NODE_SETUP__SEND_TO_PEER;
}

static inline bool node_broadcasts(const NodeSetup *node) {
    return node_sends(node) && node->peer == ADDRESS_ALL;
}

// An emulator that has no networks sends none.
static inline const NetworkSetup *node_network(const NodeSetup *node) {
    static const NetworkSetup plain = {.mac = "slotted",
                                       .routing = "direct",
                                       .queue = 1,
                                       .turns = 1,
                                       .traffic = "saturated",
                                       .follows = ""};
    return node->network ?: &plain;
}

static inline unsigned node_destination(const NodeSetup *node) {
    return node->network ? node->network->destination : node->peer;
}

// A payload that only stands for traffic.
static inline Payload node_filling(const NodeSetup *node) {
    return (Payload){FRAME_DATA, NULL, node->payload_bytes, node_destination(node)};
}

static inline bool node_takes_datagrams(const NodeSetup *node) {
    return *node->udp_in || *node->tun;
}

static inline bool node_has_ports(const NodeSetup *node) {
    return node_takes_datagrams(node) || *node->udp_out;
}

static inline bool node_authenticates(const NodeSetup *node) {
    return node->frame_key.len > 0;
}

static inline FrameKey node_frame_key(const NodeSetup *node) {
    return (FrameKey){node->frame_key.data, node->frame_key.len};
}
