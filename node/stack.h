// The layers of a node, from the top: traffic and its queue, router, link (sender and receiver),
// and the MAC and the policy, which choose the time and the channel.
#pragma once

#include "node/mac.h"
#include "node/policy.h"
#include "node/router.h"
#include "node/traffic.h"

typedef struct {
    Actor *actor;
    const Traffic *traffic;
    void *queue; // the traffic's state
    const Router *router;
    const Mac *mac;
    const Policy *policy;
} Stack;
