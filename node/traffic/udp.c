// The parts of the datagrams that come to the node's ports.
#include "node/source.h"

static bool pull(const NodeSetup *node, Datagrams *datagrams, Payload *payload) {
    return datagrams_next_part(datagrams, node->payload_bytes, payload);
}

const Source datagram_source = {
    {"datagrams"}, .pull = pull, .queued = datagrams_part_taken, .given_up = datagrams_abandon};
