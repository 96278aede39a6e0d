// A node's UDP ports. Each client at `udp_in` is a flow, which has a socket of its own at the far
// node; and each further address that a server replies from has one at the near node. So both
// sides see what they would on a real network.
#pragma once

#include "node/ports/carrier.h"

typedef struct Udp Udp;

// The carrier must outlive it.
Udp *udp_open(const NodeSetup *setup, const Carrier *carrier, Error *error);
void udp_close(Udp *udp);

// Takes what has come at one of the sockets that it has had the carrier watch.
void udp_take_in(Udp *udp, int socket);

// False if it could not be sent on.
bool udp_deliver(Udp *udp, unsigned node, Label label, const uint8_t *bytes, size_t size);
