#include "node/rendezvous.h"

#include "node/settings.h"

#include <endian.h>
#include <sodium.h>
#include <string.h>

Itinerary itinerary_after(int64_t slot, const uint8_t channels[ITINERARY_SLOTS]) {
    Itinerary itinerary = {slot + 1 + ITINERARY_SLOTS};
    memcpy(itinerary.channels, channels, ITINERARY_SLOTS);
    return itinerary;
}

unsigned meeting_channel(const Setup *setup, unsigned receiver, const Itinerary *itinerary,
                         int64_t slot) {
    const NetworkSetup *network = node_network(setup->node);
    int64_t left = itinerary->end_slot - slot;
    if (itinerary->end_slot && left > 0 && left <= ITINERARY_SLOTS)
        return itinerary->channels[ITINERARY_SLOTS - left] % setup->band->channels;
    uint8_t key[crypto_shorthash_KEYBYTES] = {0};
    if (network->hop_key.len == sizeof key)
        memcpy(key, network->hop_key.data, sizeof key);
    uint64_t message[] = {htole64(slot), htole64(network->hops_together ? ADDRESS_ALL : receiver)},
             hash;
    crypto_shorthash((uint8_t *)&hash, (const uint8_t *)message, sizeof message, key);
    return le64toh(hash) % setup->band->channels;
}
