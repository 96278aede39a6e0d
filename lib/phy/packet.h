// What virtual modems put in the water. The makers' formats are not published, so all models share
// this one of seajam's own; docs/frames.md has the layout. Like theirs, it can be forged.
#pragma once

#include "lib/acoustics/sea.h"
#include "lib/phy/signalling.h"
#include "proto/seajam.pb-c.h"

enum {
    PACKET_HEADER_BYTES = 5,
    PACKET_CHECK_BYTES = 16,
    PACKET_PAYLOAD_LIMIT_BYTES = 2200,
    PACKET_PART_LIMIT = 10,
};

typedef enum {
    PACKET_ACK = 'R',
    PACKET_BROADCAST = 'B',
    PACKET_BURST = 'D',
    PACKET_CYCLE = 'I',
    PACKET_ECHO = 'E',
    PACKET_MINI = 'N',
    PACKET_PING = 'P',
    PACKET_SYNCHRONOUS = 'S',
    PACKET_UNICAST = 'U',
    PACKET_UNICAST_WITH_ACK = 'M',
    PACKET_VOLTAGE = 'V',
} PacketKind;

typedef struct {
    uint8_t kind, source, destination;
    uint8_t serial; // an Ack echoes it, so that a late one cannot answer the next ping
    size_t size;
    uint8_t payload[PACKET_PAYLOAD_LIMIT_BYTES];
} ModemPacket;

// A stretch of a packet that is decoded, or lost, on its own.
typedef struct {
    int64_t end_ns; // from the packet's start
    double bit_rate;
} PacketPart;

// The first part holds the header.
typedef struct {
    unsigned count; // 0 for a packet that its mode never sends
    PacketPart parts[PACKET_PART_LIMIT];
} PacketShape;

// How one kind of modem puts its packets in the water.
typedef struct Mode {
    Waveform waveform;
    Span span;
    double bit_rate; // of its headers
    PacketShape (*shape)(const ModemPacket *packet);
    int64_t turnaround_ns;    // from a packet's end until its Ack
    int all;                  // the address of all, unless a modem has it; or -1
    const struct Mode *other; // that the same modem has, within this one's span
    Signalling signalling;
} Mode;

static inline bool packet_asks_for_ack(uint8_t kind) {
    return kind == PACKET_PING || kind == PACKET_UNICAST_WITH_ACK || kind == PACKET_BURST;
}

static inline ModemPacket packet_ack(const ModemPacket *request) {
    return (ModemPacket){PACKET_ACK, request->destination, request->source, request->serial};
}

static inline size_t packet_packed_size(const ModemPacket *packet) {
    return PACKET_HEADER_BYTES + packet->size + PACKET_CHECK_BYTES;
}

// As it appears in results.
const char *packet_kind_name(uint8_t kind);

// 0 if the mode never sends such a packet.
int64_t packet_airtime_ns(const Mode *mode, const ModemPacket *packet);

// Adds to the payload. The caller knows that it fits.
void packet_append(ModemPacket *packet, const void *bytes, size_t size);

void packet_pack(const ModemPacket *packet, uint8_t *bytes);

// Reads the header alone, unchecked. False if it is too short for one.
bool packet_peek(ProtobufCBinaryData data, ModemPacket *packet);

// False unless it is a packet as the mode sends it, for as long: anyone can put any bytes in the
// water.
bool packet_unpack(const Mode *mode, ProtobufCBinaryData data, int64_t duration_ns,
                   ModemPacket *packet);
