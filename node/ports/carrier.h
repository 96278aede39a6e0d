// What a node's ports share: the way into the sea, and the labels that tell the far end what a
// datagram is. docs/frames.md has their layout.
#pragma once

#include "node/traffic/datagrams.h"

enum { MOST_READS_IN_A_ROW = 1024 }; // so that a flood cannot keep the node from its slots

typedef struct {
    enum { LABEL_PLAIN, LABEL_IP, LABEL_REQUEST, LABEL_REPLY } kind;
    // The last two have these.
    uint16_t flow;  // the client, as its own node numbers them
    uint8_t server; // which of the server's addresses; 0 is `udp_out`
} Label;

typedef struct {
    Datagrams *datagrams;
    unsigned peer; // the final destination
    bool answers;  // the peer sends to this node too

    int ready; // an epoll descriptor, for all the ports
} Carrier;

// Has `descriptor` wake the node, until it is closed.
void carrier_watch(const Carrier *carrier, int descriptor);

void carrier_send(const Carrier *carrier, unsigned node, Label label, const uint8_t *bytes,
                  size_t size);

// Gives the size of the datagram's label, or -1 if it has none that is known.
int carrier_read_label(const Datagram *datagram, Label *label);
