// The frames that secondary nodes put in the water: a clear header, then the payload and a tag
// under ChaCha20-Poly1305. docs/protocol.md has the layout.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FRAME_HEADER_BYTES = 13,
    FRAME_TAG_BYTES = 16,
    FRAME_OVERHEAD_BYTES = FRAME_HEADER_BYTES + FRAME_TAG_BYTES, // and so the size of an Ack
    FRAME_KEY_BYTES = 32,
    FRAME_TAG_KEY_BYTES = 16,
    PAYLOAD_LIMIT_BYTES = 4096,
    ROUTE_HEADER_BYTES = 12,
    ROUTE_HOP_LIMIT = 255,
    ITINERARY_SLOTS = 6, // a byte each, after the payload
    BODY_LIMIT_BYTES = ROUTE_HEADER_BYTES + PAYLOAD_LIMIT_BYTES,
    FRAME_LIMIT_BYTES = FRAME_OVERHEAD_BYTES + BODY_LIMIT_BYTES,
    FRAME_TICK_NS = 10000000,
    LEVEL_COUNT_LIMIT = 16,
    ADDRESS_ALL = 0xffff,
};

typedef enum {
    FRAME_ACK = 1,
    FRAME_DATA,           // a payload that stands for traffic, and goes no further
    FRAME_DATAGRAM_WHOLE, // these four carry a datagram or a part of one
    FRAME_DATAGRAM_FIRST,
    FRAME_DATAGRAM_MIDDLE,
    FRAME_DATAGRAM_LAST,
    FRAME_ROUTED, // a RouteHeader, and then a payload of one of those kinds
    FRAME_BEACON, // a router's
} FrameKind;

#define ROUTE_DEPTH_STEP_M 0.2

static inline bool frame_has_datagram(FrameKind kind) {
    return kind >= FRAME_DATAGRAM_WHOLE && kind <= FRAME_DATAGRAM_LAST;
}

// The header is also the nonce. A node sends one frame a slot or a tick, and acknowledges a frame
// once, so none repeats, even after a restart.
typedef struct {
    FrameKind kind;
    uint16_t source, destination;
    uint32_t slot;       // in which it is sent; the tick, under a MAC with no slots
    uint32_t payload_id; // the slot in which its payload was first offered; an Ack echoes it
} FrameHeader;

// With FRAME_TAG_KEY_BYTES, which is for frames that never leave one process, the payload stays
// clear and SipHash makes the tag, several times as fast. With no bytes the tag is zeros.
typedef struct {
    const uint8_t *bytes;
    size_t size;
} FrameKey;

int64_t frame_airtime_ns(size_t payload_bytes, double bit_rate);

// Writes FRAME_OVERHEAD_BYTES + `payload_bytes` to `frame`.
void frame_seal(uint8_t *frame, const FrameHeader *header, const uint8_t *payload,
                size_t payload_bytes, FrameKey key);

// False if the bytes do not begin with a header. Anyone can write one: it proves nothing.
bool frame_peek(const uint8_t *frame, size_t size, FrameHeader *header);

// Writes `size` - FRAME_OVERHEAD_BYTES to `payload`, unless that is NULL. False if the frame is not
// authentic.
bool frame_open(const uint8_t *frame, size_t size, FrameKey key, uint8_t *payload);

// The header of the Ack that answers a frame.
FrameHeader frame_ack_header(const FrameHeader *data);

// An Ack may tell its frame's SINR in place of the payload's id. NaN if it does not.
void ack_put_sinr(FrameHeader *ack, double sinr_db);
double ack_sinr_db(const FrameHeader *ack);

typedef struct {
    FrameKind kind;
    uint16_t origin, destination;
    uint32_t number;
    uint8_t hops;   // before this one
    double depth_m; // of this hop's sender
} RouteHeader;

void route_header_write(uint8_t *body, const RouteHeader *route);
bool route_header_read(const uint8_t *body, size_t size, RouteHeader *route);
