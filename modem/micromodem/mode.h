// The WHOI Micro-Modem 2 in the water. docs/frames.md has the layout of its payloads.
#pragma once

#include "modem/driver.h"

enum {
    MICROMODEM_CARRIER_HZ = 25000,
    MICROMODEM_BAUD = 19200,
    MICROMODEM_LEVEL_STEP_DB = 6, // of `pwramp.txlevel`
    MICROMODEM_RATES = 7,
    MICROMODEM_FRAME_LIMIT = 9,
    MICROMODEM_MINI_FRAME_BYTES = 90,
};

typedef struct {
    size_t frames, frame_bytes; // no frames for a rate that there is not
    double bit_rate;
} MicromodemRate;

// The sentence that sends it.
typedef enum { FORMAT_CYCLE, FORMAT_TDP, FORMAT_TFP } MicromodemFormat;

typedef struct {
    bool wants_ack;
    size_t size;
    uint8_t bytes[256];
} MicromodemFrame;

// What a packet carries. A cycle's announcement has all but the frames.
typedef struct {
    MicromodemFormat format;
    uint8_t source, destination, rate;
    uint8_t mini_rate; // of the first frame, under FORMAT_TFP
    bool ack;
    size_t count;
    MicromodemFrame frames[MICROMODEM_FRAME_LIMIT];
} MicromodemData;

extern const Mode micromodem_psk, micromodem_fsk;
extern const Device micromodem_device;
extern const Driver micromodem_driver;

MicromodemRate micromodem_rate(MicromodemFormat format, unsigned rate);

// The first rate of a flexible packet that is as fast.
unsigned micromodem_flexible_rate(double bit_rate);

static inline const Mode *micromodem_mode(unsigned rate) {
    return rate ? &micromodem_psk : &micromodem_fsk;
}

// `kind` is PACKET_CYCLE for the announcement, or else 0.
ModemPacket micromodem_pack(const MicromodemData *data, PacketKind kind);
bool micromodem_unpack(const ModemPacket *packet, MicromodemData *data);
