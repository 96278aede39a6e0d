#include "lib/phy/frame.h"

#include "lib/core/clock.h"

#include <endian.h>
#include <math.h>
#include <sodium.h>
#include <string.h>

typedef struct __attribute__((packed)) {
    uint8_t kind;
    uint16_t source, destination;
    uint32_t slot, payload_id;
} PackedHeader;

_Static_assert(sizeof(PackedHeader) == FRAME_HEADER_BYTES, "the header has no padding");

int64_t frame_airtime_ns(size_t payload_bytes, double bit_rate) {
    return to_ns(8.0 * (double)(FRAME_OVERHEAD_BYTES + payload_bytes) / bit_rate);
}

_Static_assert(crypto_shorthash_siphashx24_BYTES == FRAME_TAG_BYTES &&
                   crypto_shorthash_siphashx24_KEYBYTES == FRAME_TAG_KEY_BYTES,
               "SipHash fits the tag");

void frame_seal(uint8_t *frame, const FrameHeader *header, const uint8_t *payload,
                size_t payload_bytes, FrameKey key) {
    PackedHeader packed = {header->kind, htole16(header->source), htole16(header->destination),
                           htole32(header->slot), htole32(header->payload_id)};
    memcpy(frame, &packed, sizeof packed);
    uint8_t *body = frame + FRAME_HEADER_BYTES;
    if (key.size == FRAME_KEY_BYTES) {
        // The cipher takes the header's first twelve bytes as its nonce.
        crypto_aead_chacha20poly1305_ietf_encrypt(body, NULL, payload, payload_bytes, frame,
                                                  FRAME_HEADER_BYTES, NULL, frame, key.bytes);
        return;
    }
    if (payload_bytes)
        memcpy(body, payload, payload_bytes);
    if (key.size)
        crypto_shorthash_siphashx24(body + payload_bytes, frame, FRAME_HEADER_BYTES + payload_bytes,
                                    key.bytes);
    else
        memset(body + payload_bytes, 0, FRAME_TAG_BYTES);
}

bool frame_peek(const uint8_t *frame, size_t size, FrameHeader *header) {
    PackedHeader packed;
    if (size < sizeof packed)
        return false;
    memcpy(&packed, frame, sizeof packed);
    *header = (FrameHeader){packed.kind, le16toh(packed.source), le16toh(packed.destination),
                            le32toh(packed.slot), le32toh(packed.payload_id)};
    return packed.kind >= FRAME_ACK && packed.kind <= FRAME_BEACON;
}

bool frame_open(const uint8_t *frame, size_t size, FrameKey key, uint8_t *payload) {
    if (size < FRAME_OVERHEAD_BYTES || size > FRAME_LIMIT_BYTES)
        return false;
    const uint8_t *body = frame + FRAME_HEADER_BYTES;
    if (key.size == FRAME_KEY_BYTES)
        return crypto_aead_chacha20poly1305_ietf_decrypt(payload, NULL, NULL, body,
                                                         size - FRAME_HEADER_BYTES, frame,
                                                         FRAME_HEADER_BYTES, frame, key.bytes) == 0;
    if (key.size) {
        uint8_t tag[FRAME_TAG_BYTES];
        crypto_shorthash_siphashx24(tag, frame, size - sizeof tag, key.bytes);
        if (memcmp(tag, frame + size - sizeof tag, sizeof tag) != 0)
            return false;
    }
    if (payload)
        memcpy(payload, body, size - FRAME_OVERHEAD_BYTES);
    return true;
}

FrameHeader frame_ack_header(const FrameHeader *data) {
    return (FrameHeader){FRAME_ACK, data->destination, data->source, data->slot, data->payload_id};
}

// No slot or tick has this bit.
#define HAS_SINR UINT32_C(0x80000000)

void ack_put_sinr(FrameHeader *ack, double sinr_db) {
    ack->payload_id = HAS_SINR | (uint16_t)lrint(10 * fmax(-100, fmin(sinr_db, 300)));
}

double ack_sinr_db(const FrameHeader *ack) {
    return ack->payload_id & HAS_SINR ? (int16_t)ack->payload_id / 10.0 : NAN;
}

typedef struct __attribute__((packed)) {
    uint8_t kind;
    uint16_t origin, destination;
    uint32_t number;
    uint8_t hops;
    uint16_t depth;
} PackedRoute;

_Static_assert(sizeof(PackedRoute) == ROUTE_HEADER_BYTES, "the route header has no padding");

void route_header_write(uint8_t *body, const RouteHeader *route) {
    PackedRoute packed = {route->kind,
                          htole16(route->origin),
                          htole16(route->destination),
                          htole32(route->number),
                          route->hops,
                          htole16(lrint(route->depth_m / ROUTE_DEPTH_STEP_M))};
    memcpy(body, &packed, sizeof packed);
}

bool route_header_read(const uint8_t *body, size_t size, RouteHeader *route) {
    PackedRoute packed;
    if (size < sizeof packed)
        return false;
    memcpy(&packed, body, sizeof packed);
    *route = (RouteHeader){packed.kind,
                           le16toh(packed.origin),
                           le16toh(packed.destination),
                           le32toh(packed.number),
                           packed.hops,
                           le16toh(packed.depth) * ROUTE_DEPTH_STEP_M};
    return packed.kind == FRAME_DATA || frame_has_datagram(packed.kind);
}
