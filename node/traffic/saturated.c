// There is always another payload, which only stands for traffic.
#include "node/settings.h"
#include "node/source.h"

static bool pull(const NodeSetup *node, Datagrams *datagrams, Payload *payload) {
    (void)datagrams;
    *payload = node_filling(node);
    return true;
}

const Source saturated_source = {{"saturated"}, .pull = pull};
