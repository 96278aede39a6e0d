// The EvoLogics S2CR 18/34 in the water. docs/frames.md has the layout of its payloads.
#pragma once

#include "modem/driver.h"

enum {
    S2C_MESSAGE_LIMIT_BYTES = 64,
    S2C_BURST_LIMIT_BYTES = 1024,
    S2C_BIT_RATE = 976,
    S2C_FASTEST_BIT_RATE = 13900,
    S2C_EVERYONE = 255,
    S2C_BAUD = 19200,
    S2C_LEVELS = 4,
    // The maker gives no scales. These put a link at its rated range within the usable RSSI, and an
    // integrity of 100 where packets begin to be lost.
    S2C_FULL_SCALE_DB = 185,
    S2C_INTEGRITY_A_DB = 10,
};

// What goes before the data, in a packet that has any.
typedef struct {
    uint8_t protocol;
    uint16_t number;    // a burst's, among those for its destination; the same in each repeat
    uint16_t bit_rate;  // a burst's
    uint32_t travel_us; // a burst's, from its handshake
} S2cLead;

enum { S2C_LEAD_BYTES = 9 };

extern const Mode s2c_mode;
extern const Device s2c_device;
extern const Driver s2c_driver;
extern const double s2c_levels_below_db[S2C_LEVELS]; // by `AT!L`

void s2c_fill(ModemPacket *packet, S2cLead lead, const uint8_t *bytes, size_t size);
S2cLead s2c_lead(const ModemPacket *packet);

static inline size_t s2c_data_size(const ModemPacket *packet) {
    return packet->size ? packet->size - S2C_LEAD_BYTES : 0;
}
