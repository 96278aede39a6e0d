// The frames that secondary nodes put in the water: a clear header, then the body and a tag under
// ChaCha20-Poly1305. On a real modem, whose packets are small, the fields are short, as IEEE
// 802.15.4's may be. docs/frames.md has the layout.
#pragma once

#include "proto/seajam.pb-c.h"

#include <stdbool.h>

enum {
    FRAME_HEADER_BYTES = 13,
    FRAME_TAG_BYTES = 16,
    FRAME_OVERHEAD_BYTES = FRAME_HEADER_BYTES + FRAME_TAG_BYTES, // and so the size of an Ack
    FRAME_KEY_BYTES = 32,
    FRAME_TAG_KEY_BYTES = 16,
    PAYLOAD_LIMIT_BYTES = 4096,
    ROUTE_HEADER_BYTES = 12,
    ITINERARY_SLOTS = 6,           // a byte each, after the payload
    LAYER_HEADER_LIMIT_BYTES = 64, // a MAC's or a router's own
    ERASURE_OVERHEAD_BYTES = 10,
    BODY_LIMIT_BYTES = ROUTE_HEADER_BYTES + PAYLOAD_LIMIT_BYTES,
    FRAME_LIMIT_BYTES = FRAME_OVERHEAD_BYTES + BODY_LIMIT_BYTES,
    FRAME_TICK_NS = 10000000,
    LEVEL_COUNT_LIMIT = 16,
    ADDRESS_ALL = 0xffff,
    SHORT_ADDRESS_ALL = 0xff,
};

typedef enum {
    FRAME_ACK = 1,
    FRAME_DATA,           // a payload that stands for traffic, and goes no further
    FRAME_DATAGRAM_WHOLE, // these four carry a datagram or a part of one
    FRAME_DATAGRAM_FIRST,
    FRAME_DATAGRAM_MIDDLE,
    FRAME_DATAGRAM_LAST,
    FRAME_ROUTED,  // a RouteHeader, and then a payload of one of those kinds
    FRAME_BEACON,  // a router's
    FRAME_CONTROL, // a MAC's
} FrameKind;

#define ROUTE_DEPTH_STEP_M 0.2

static inline bool frame_has_datagram(FrameKind kind) {
    return kind >= FRAME_DATAGRAM_WHOLE && kind <= FRAME_DATAGRAM_LAST;
}

// The header is also the nonce. A node sends one frame a stamp, and acknowledges a frame once, so
// none repeats, even after a restart.
typedef struct {
    FrameKind kind;
    uint16_t source, destination;
    uint32_t stamp;      // the slot in which it is sent; the tick, under a MAC with no slots
    uint32_t payload_id; // the same in each repeat; an Ack echoes it
} FrameHeader;

// With a key of FRAME_TAG_KEY_BYTES, which is for frames that never leave one process, the body
// stays clear and the tag is a keyed checksum, which is far faster. With no key the tag is zeros.
typedef struct {
    const uint8_t *key;
    size_t key_size;
    bool is_short;
    bool has_depth; // in a route header; a long one always has room for it
} FrameFormat;

size_t frame_overhead_bytes(FrameFormat format);

// Writes frame_overhead_bytes() + `body_bytes` to `frame`.
void frame_seal(uint8_t *frame, const FrameHeader *header, const uint8_t *body, size_t body_bytes,
                FrameFormat format);

// False if the bytes do not begin with a header. Anyone can write one: it proves nothing.
bool frame_peek(const uint8_t *frame, size_t size, FrameFormat format, FrameHeader *header);

// Writes `size` - frame_overhead_bytes() to `body`, unless that is NULL. False if the frame is not
// authentic.
bool frame_open(const uint8_t *frame, size_t size, FrameFormat format, uint8_t *body);

// What the results are to make of a frame with that header.
FrameTag frame_tag(const FrameHeader *header);

// The header of the Ack that answers a frame.
FrameHeader frame_ack_header(const FrameHeader *data);

// An Ack may tell its frame's SINR in place of the payload's id. NaN if a long one does not.
void ack_put_sinr(FrameHeader *ack, double sinr_db);
double ack_sinr_db(const FrameHeader *ack, FrameFormat format);

typedef struct {
    FrameKind kind;
    uint16_t origin, destination;
    uint32_t number; // a short frame has it as its payload's id, and only its low 16 bits
    uint8_t hops;    // before this one
    double depth_m;  // of this hop's sender
} RouteHeader;

size_t route_header_bytes(FrameFormat format);
unsigned route_hop_limit(FrameFormat format);
void route_header_write(uint8_t *body, const RouteHeader *route, FrameFormat format);
bool route_header_read(const uint8_t *body, size_t size, const FrameHeader *header,
                       FrameFormat format, RouteHeader *route);

// The number with those low 16 bits that lies nearest to `known`.
static inline uint32_t number_near(uint32_t known, uint32_t low_bits) {
    return known + (int16_t)(low_bits - known);
}
