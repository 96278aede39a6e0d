// There is always another payload, which only stands for traffic.
#include "node/traffic.h"

static bool peek(void *state, const NodeSetup *node, Payload *payload) {
    (void)state;
    static const uint8_t zeros[PAYLOAD_LIMIT_BYTES];
    *payload = (Payload){FRAME_DATA, zeros, node->payload_bytes, node->peer};
    return true;
}

const Traffic saturated_traffic = {.peek = peek};
