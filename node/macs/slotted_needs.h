// What the nodes need of a slot. Only they and the primaries count, and only where they are heard:
// no adversary does, nor an actor that is inactive or out of earshot.
#pragma once

#include "lib/scenario/reach.h"

// The frames that come to one node in a slot. Times count from the start of the data.
typedef struct {
    unsigned senders;
    int64_t first_end_ns, last_end_ns, shortest_ns;
    int64_t delay_ns; // the longest
    double least_snr; // that any of its links locks on
    double least_bit_rate;
} Inflow;

typedef struct {
    int64_t guard_ns;         // until nothing of the last slot is still arriving
    int64_t traffic_ns;       // for the frames, and an Ack for each that can get through
    int64_t least_traffic_ns; // the same, with one Ack from each receiver
    int64_t reach_ns;         // the longest delay of a link
    bool hears_primaries;
    Inflow *inflows; // for each actor; the caller frees them
} SlotNeeds;

SlotNeeds slot_needs(const Scenario *scenario, Reach *reach);
