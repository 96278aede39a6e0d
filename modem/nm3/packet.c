#include "modem/nm3/packet.h"

#include "lib/core/clock.h"

#include <sodium.h>
#include <string.h>

enum {
    HEADER_BYTES = offsetof(Nm3Packet, payload),
    CHECK_BYTES = crypto_generichash_BYTES_MIN,
    PARITY_BYTES = 16, // of the real modem's error-correcting code
};
static const int64_t preamble_ns = 105 * MILLISECOND_NS, byte_ns = 12500000;

static PacketLabel peek(const uint8_t *bytes, size_t size) {
    static const char *const kinds[UINT8_MAX + 1] = {
        [NM3_ACK] = "ack",         [NM3_BROADCAST] = "broadcast",
        [NM3_ECHO] = "echo",       [NM3_PING] = "ping",
        [NM3_UNICAST] = "unicast", [NM3_UNICAST_WITH_ACK] = "unicast_with_ack",
        [NM3_VOLTAGE] = "voltage"};
    Nm3Packet packet = {0};
    memcpy(&packet, bytes, size < HEADER_BYTES ? 0 : HEADER_BYTES);
    return (PacketLabel){kinds[packet.kind], packet.source,
                         packet.kind == NM3_BROADCAST ? -1 : packet.destination};
}

const Mode nm3_mode = {WAVEFORM__SPREAD, {24000, 32000}, 640, peek};

int64_t nm3_airtime_ns(const Nm3Packet *packet) {
    return preamble_ns + (packet->size ? byte_ns * (packet->size + PARITY_BYTES) : 0);
}

size_t nm3_packed_size(const Nm3Packet *packet) {
    return HEADER_BYTES + packet->size + CHECK_BYTES;
}

void nm3_pack(const Nm3Packet *packet, uint8_t *bytes) {
    size_t size = HEADER_BYTES + packet->size;
    memcpy(bytes, packet, size);
    crypto_generichash(bytes + size, CHECK_BYTES, bytes, size, NULL, 0);
}

static bool size_suits_kind(const Nm3Packet *packet) {
    switch (packet->kind) {
    case NM3_ACK:
    case NM3_PING:
    case NM3_VOLTAGE:
        return !packet->size;
    case NM3_BROADCAST:
    case NM3_ECHO:
    case NM3_UNICAST:
    case NM3_UNICAST_WITH_ACK:
        return packet->size >= NM3_PAYLOAD_LEAST_BYTES && packet->size <= NM3_PAYLOAD_MOST_BYTES;
    default:
        return false;
    }
}

bool nm3_unpack(const Heard *heard, Nm3Packet *packet) {
    uint8_t expected[sizeof *packet + CHECK_BYTES];
    size_t size = heard->data.len;
    if (size < HEADER_BYTES + CHECK_BYTES || size > sizeof expected)
        return false;
    memcpy(packet, heard->data.data, size - CHECK_BYTES);
    if (!size_suits_kind(packet) || size != nm3_packed_size(packet) ||
        heard->duration_ns != nm3_airtime_ns(packet))
        return false;
    nm3_pack(packet, expected);
    return memcmp(expected, heard->data.data, size) == 0;
}
