#include "lib/phy/packet.h"

#include <sodium.h>
#include <string.h>

const char *packet_kind_name(uint8_t kind) {
    static const char *const names[UINT8_MAX + 1] = {
        [PACKET_ACK] = "ack",         [PACKET_BROADCAST] = "broadcast",
        [PACKET_BURST] = "burst",     [PACKET_CYCLE] = "cycle",
        [PACKET_ECHO] = "echo",       [PACKET_MINI] = "mini",
        [PACKET_PING] = "ping",       [PACKET_SYNCHRONOUS] = "synchronous",
        [PACKET_UNICAST] = "unicast", [PACKET_UNICAST_WITH_ACK] = "unicast_with_ack",
        [PACKET_VOLTAGE] = "voltage"};
    return names[kind];
}

int64_t packet_airtime_ns(const Mode *mode, const ModemPacket *packet) {
    PacketShape shape = mode->shape(packet);
    return shape.count ? shape.parts[shape.count - 1].end_ns : 0;
}

void packet_append(ModemPacket *packet, const void *bytes, size_t size) {
    memcpy(packet->payload + packet->size, bytes, size);
    packet->size += size;
}

void packet_pack(const ModemPacket *packet, uint8_t *bytes) {
    uint8_t header[PACKET_HEADER_BYTES] = {packet->kind, packet->source, packet->destination,
                                           packet->serial, (uint8_t)packet->size};
    uint8_t *check = mempcpy(mempcpy(bytes, header, sizeof header), packet->payload, packet->size);
    crypto_generichash(check, PACKET_CHECK_BYTES, bytes, check - bytes, NULL, 0);
}

bool packet_peek(ProtobufCBinaryData data, ModemPacket *packet) {
    if (data.len < PACKET_HEADER_BYTES)
        return false;
    *packet = (ModemPacket){data.data[0], data.data[1], data.data[2], data.data[3]};
    return true;
}

bool packet_unpack(const Mode *mode, ProtobufCBinaryData data, int64_t duration_ns,
                   ModemPacket *packet) {
    uint8_t expected[PACKET_HEADER_BYTES + PACKET_PAYLOAD_LIMIT_BYTES + PACKET_CHECK_BYTES];
    if (data.len < PACKET_HEADER_BYTES + PACKET_CHECK_BYTES || data.len > sizeof expected)
        return false;
    packet_peek(data, packet);
    packet_append(packet, data.data + PACKET_HEADER_BYTES,
                  data.len - PACKET_HEADER_BYTES - PACKET_CHECK_BYTES);
    packet_pack(packet, expected);
    return memcmp(expected, data.data, data.len) == 0 &&
           duration_ns == packet_airtime_ns(mode, packet);
}
