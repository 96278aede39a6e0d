// A node's `tun`: a network device whose IP packets cross the sea.
#pragma once

#include "node/ports/carrier.h"

// Makes the device, or takes one that was made for this user. Gives its descriptor, or -1.
int tun_open(const char *name, Error *error);

// Fails if the device has been removed.
bool tun_take_in(int tun, const Carrier *carrier, Error *error);
