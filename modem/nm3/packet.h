// What virtual NM3 modems put in the water. The real format is not published, so this one is
// seajam's own; docs/protocol.md has the layout.
#pragma once

#include "lib/phy/device.h"
#include "modem/nm3/command.h"

extern const Mode nm3_mode;

// Each but the Ack is the letter of the command that sends it.
typedef enum {
    NM3_ACK = 'R',
    NM3_BROADCAST = 'B',
    NM3_ECHO = 'E',
    NM3_PING = 'P',
    NM3_UNICAST = 'U',
    NM3_UNICAST_WITH_ACK = 'M',
    NM3_VOLTAGE = 'V',
} Nm3Kind;

typedef struct {
    uint8_t kind, source, destination;
    uint8_t serial; // an Ack echoes it, so that a late one cannot answer the next ping
    uint8_t size, payload[NM3_PAYLOAD_MOST_BYTES];
} Nm3Packet;

int64_t nm3_airtime_ns(const Nm3Packet *packet);

size_t nm3_packed_size(const Nm3Packet *packet);
void nm3_pack(const Nm3Packet *packet, uint8_t *bytes);

// False unless it is a packet as a modem sends it: anyone can put any bytes in the water.
bool nm3_unpack(const Heard *heard, Nm3Packet *packet);
