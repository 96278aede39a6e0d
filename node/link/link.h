// What a MAC works with: frames, retries and Acks, the channel policy, and the tuner.
#pragma once

#include "node/modem.h"
#include "node/policy.h"

typedef struct Stack Stack;
typedef struct Packet Packet;

// ---- frames.c ----

// One that has been found authentic, and is no replay.
typedef struct {
    const Received *received;
    FrameHeader header;
    const uint8_t *body;
    size_t size;
    bool is_for_me; // by name
} Frame;

// The frames that have come lately, to know a replay by.
typedef struct {
    int64_t oldest_stamp; // that could still be fresh
    LIST(FrameHeader) headers;
} FrameLog;

FrameFormat link_format(const Stack *stack);
int64_t link_airtime_ns(const Stack *stack, double bit_rate, size_t body_bytes);

// The time that one frame and its Ack take of the water around this node: a slot, or what a slot
// would be for its neighbourhood alone. Backoffs, jitter and beacons count in it by default.
int64_t link_exchange_ns(const Stack *stack);

enum { ROUNDING_NS = 1000 }; // by which two workings of one air time may differ

// The air time of the neighbourhood's longest frame and its Ack, for which an exchange has room;
// and how much more another frame takes with its own Ack. Where there are slots, that is whole
// slots.
int64_t link_usual_ns(const Stack *stack);
int64_t link_extra_ns(const Stack *stack, double bit_rate, int64_t frame_ns);

// What a frame that starts then has for its `stamp`.
int64_t link_stamp(const Stack *stack, int64_t time_ns);

// Whether a payload's id is its packet's number, so that a receiver can tell that one is missing.
bool link_numbers_payloads(const Stack *stack);

// The soonest that a frame can start, for a MAC with no slots.
int64_t link_free_ns(const Stack *stack);

// The frame must not start before `stack->busy_until_ns`, which it moves to its own end.
void link_send(Stack *stack, Departure *departure, const FrameHeader *header, const uint8_t *body,
               size_t size);
void link_send_control(Stack *stack, Departure departure, unsigned to, const void *body,
                       size_t size);

// `body` is room for BODY_LIMIT_BYTES.
bool link_open(Stack *stack, const Received *received, uint8_t *body, Frame *frame);

// ---- arq.c: stop-and-wait, which any MAC may use ----

// One try at sending a packet or a beacon.
typedef struct {
    bool is_open, is_sent, is_acked;
    Packet *packet; // NULL for a beacon
    unsigned next_hop;
    int64_t stamp;
    double sinr_db;         // as its Ack told
    bool if_idle;           // its frame waits for a reading,
    int64_t free_before_ns; // and the modem is free from then if that is busy
    unsigned failures;      // of tries in a row
    bool is_parity;         // of an erasure code, in place of a packet
    bool is_adapted;        // the rate control chose how to send it
    double bit_rate;        // of its frame, once that is sent; and so of its Ack
    Interval time;          // likewise
    const uint8_t *header;  // the MAC's `header_bytes`, for it to set before it sends
} Arq;

// When there may be something to try, if nothing is heard meanwhile.
int64_t arq_ready_ns(Stack *stack);

// Takes up the beacon or the packet that is next. False if there is none.
bool arq_begin(Stack *stack);

// What the layers put in a packet's frame beside its payload.
size_t arq_header_bytes(const Stack *stack);

// Sends it as the policy has decided.
void arq_send(Stack *stack, int64_t start_ns, bool if_idle);
void arq_withdraw(Stack *stack);
bool arq_awaits_ack(const Stack *stack);
bool arq_take_ack(Stack *stack, const Frame *ack);

// How the try has gone, by the reading and the Ack.
Outcome arq_outcome(const Stack *stack);

// Ends the try, and tells the router and the policy. The packet stays in the queue, unless it has
// gone through or has had all its tries.
void arq_end(Stack *stack, Outcome outcome);

bool arq_wants_ack(const Stack *stack, const Frame *frame);
int64_t arq_ack_airtime_ns(const Stack *stack, const Frame *frame);

// As the frame was sent. `due_ns` is when its sender stops waiting, or 0 if that is not known.
void arq_acknowledge(Stack *stack, const Frame *frame, int64_t start_ns, int64_t due_ns);

// ---- access.c: the channel policy at work ----

// A channel that reads busy again and again, at levels that no primary explains, is being jammed.
// A node may then raise its threshold over that sound.
typedef struct {
    unsigned busy_readings; // in a row, between these levels
    double least_db, most_db;
    double threshold_db, lifts_db; // the former is 0 again after a reading under the latter
} NoiseFloor;

typedef struct {
    const Policy *policy;
    void *state;
    NoiseFloor *floors; // for each channel, or NULL
    int64_t slot;       // of the latest decision
    Decision decision;
    int64_t rest_until_ns;
    bool has_sensed, read_busy; // since that decision
    double level_db;            // of the latest reading, or NaN if it was not measured
} Access;

void access_start(Stack *stack);

// Asks the policy what to do with a try that begins now. False if it lets that pass.
bool access_decide(Stack *stack);
void access_sense(Stack *stack, Interval window);
void access_take_reading(Stack *stack, bool busy, double level_db);
// Of the faintest primary on the latest decision's channel; infinite if it knows of none.
double access_primary_db(const Stack *stack);
void access_learn(Stack *stack, Outcome outcome, double sinr_db);

// Before the run, the policy may sense in the primaries' slots, whatever the MAC. The second gives
// when it next will.
void access_end_warmup_slot(Stack *stack);
int64_t access_warm_up(Stack *stack);

// ---- tuner.c: where the node listens ----

typedef struct {
    const Policy *followed; // if it hears one channel at a time
    Itinerary itinerary;    // the latest that it has been told
    int64_t slot;           // that it is tuned for
    int channel;
    Reporting reporting;
} ChannelTuner;

void tuner_follow_setup(Stack *stack);

// Gives when it next needs to be called.
int64_t tuner_keep_time(Stack *stack);

// To hear the answer to a frame on that channel, and when no more is awaited.
void tuner_await_answer(Stack *stack, unsigned channel);
void tuner_rest(Stack *stack);

// Gives how many of the body's last bytes were an itinerary.
size_t tuner_take_itinerary(Stack *stack, const Frame *frame);
