// The counts behind the metrics, kept for the whole run and for each range that `expect` names.
#pragma once

#include "channel-emu/medium/events.h"

enum { PACKET_EVENTS = PACKET_EVENT__OUT_OF_HOPS + 1 };

typedef enum {
    // Nodes and modems
    FRAMES_SENT,
    FRAMES_RECEIVED,
    FRAMES_ON_PRIMARY,
    JAMMED_OFF_PRIMARY, // the frame or its Ack
    FRAMES_BY_FATE,     // one for each Fate
    ACKS = FRAMES_BY_FATE + FATE_COUNT,
    ACKS_LOST_BY_FATE, // one for each Fate
    ACKS_BY_CAPACITY = ACKS_LOST_BY_FATE + FATE_COUNT,
    PAYLOADS,
    PAYLOAD_BITS,
    PAYLOAD_LATENCY_S,
    MESSAGES,
    MESSAGE_SLOTS,
    TIMEOUTS,
    FORGERIES_HEARD,
    FORGERIES_ACCEPTED,
    PACKETS_BY_EVENT, // one for each PacketEvent
    // Of the packets that it made
    PACKETS_DELIVERED = PACKETS_BY_EVENT + PACKET_EVENTS,
    PACKET_BITS,
    PACKET_DELAY_S,
    // Jammers and primaries
    EMISSIONS,
    EMITTING_S,
    ENERGY_J, // radiated; a node's or a modem's is what it draws
    FRAMES_DESTROYED,
    // Sniffers
    JAMMED_WINDOWS,
    DETECTIONS,
    OTHER_WINDOWS,
    FALSE_ALARMS,
    BURSTS,
    BURSTS_CAUGHT,
    // Audio modems
    SOUND_SENT_S,
    GAPS,
    GAP_S,
    OVERRUNS,
    OVERRUN_S,
    CLIPPED_S,
    // Anyone, in real time
    LATE_COMMANDS,
    // What a sender would have scored by staying on a channel; one for each
    FIXED_CHANNEL_ACKS,
} Counter;

enum { PACKETS_A_MESSAGE = 10 };

typedef struct {
    int64_t from_slot, to_slot;
    size_t counters; // for each actor
    double *counts;
} Tally;

typedef struct {
    const Scenario *scenario;
    LIST(Tally) tallies; // the whole run's is first
    struct Sender *senders;
    int64_t first_flat_ns; // of any battery, or NEVER_NS
} Scoreboard;

Scoreboard scoreboard_create(const Scenario *scenario);
void scoreboard_release(Scoreboard *board);

// For what only the engine can count.
static inline void score(Scoreboard *board, int64_t slot, unsigned actor, unsigned counter,
                         double amount) {
    EACH (tally, board->tallies)
        if (tally->from_slot <= slot && slot < tally->to_slot)
            tally->counts[actor * tally->counters + counter] += amount;
}

// So much a second, shared out among the slots that the time spans.
void score_over(Scoreboard *board, Interval time, unsigned actor, unsigned counter, double rate);

// For all the rest.
Observer scoreboard_observer(Scoreboard *board);

// The run has been stopped within this slot, so an Ack that has not come yet is not lost.
void scoreboard_stop(Scoreboard *board, int64_t slot);

// NULL if no tally has this range.
const Tally *scoreboard_tally(const Scoreboard *board, int64_t from_slot, int64_t to_slot);
