// The summary's `packets`: how many of each kind each sender addressed to whom.
#pragma once

#include "channel-emu/medium/events.h"
#include "lib/scenario/scenario.h"

#include <jansson.h>

typedef struct {
    const Scenario *scenario;
    json_t *rows; // by sender, kind and address; the owner releases it
} PacketCounts;

Observer packet_counts_observer(PacketCounts *counts);

// Adds nothing if there were no packets.
void packet_counts_add(json_t *summary, const PacketCounts *counts);
