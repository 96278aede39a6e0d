// Follows tagged packets from their origins to their destinations.
#pragma once

#include "channel-emu/medium/flight.h"

typedef struct Ledger Ledger;

Ledger *ledger_create(size_t actors);
void ledger_destroy(Ledger *ledger);

// Call it for each flight, in the order of sending. It leaves the packet's `arrived_ns` only on the
// first to reach the destination, and gives that one the packet's `made_ns`.
void ledger_settle(Ledger *ledger, Flight *flight);
