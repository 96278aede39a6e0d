// How a sender meets a receiver that hears one channel at a time.
#pragma once

#include "lib/phy/frame.h"
#include "proto/seajam.pb-c.h"

// The channels of the slots that follow the frame which announced them. Zeroed, it covers none.
typedef struct {
    int64_t end_slot;
    uint8_t channels[ITINERARY_SLOTS];
} Itinerary;

Itinerary itinerary_after(int64_t slot, const uint8_t channels[ITINERARY_SLOTS]);

// By the itinerary while that lasts, and otherwise by the nodes' secret. So two ends that hold
// different ones are together again within ITINERARY_SLOTS.
unsigned meeting_channel(const Setup *setup, unsigned receiver, const Itinerary *itinerary,
                         int64_t slot);
