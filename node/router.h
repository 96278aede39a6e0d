// A router says which neighbour a payload goes to next.
#pragma once

#include "proto/seajam.pb-c.h"

typedef struct {
    // An address, or ADDRESS_ALL.
    unsigned (*next_hop)(const NodeSetup *node, unsigned destination);
} Router;

extern const Router direct_router;
