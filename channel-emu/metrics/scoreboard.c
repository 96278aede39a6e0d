#include "channel-emu/metrics/scoreboard.h"

#include "lib/core/clock.h"
#include "lib/phy/grid.h"

typedef struct Sender {
    int64_t payload_id, payload_first_sent_ns;
    bool payload_arrived;
    int64_t unacked_slot; // of the frame that has arrived and awaits its Ack, or -1
    uint32_t unacked_stamp;
    bool unacked_on_primary;
    int unacked_addressee;
    int64_t acks, message_start_slot;
} Sender;

const Tally *scoreboard_tally(const Scoreboard *board, int64_t from_slot, int64_t to_slot) {
    EACH (tally, board->tallies)
        if (tally->from_slot == from_slot && tally->to_slot == to_slot)
            return tally;
    return NULL;
}

static void add_tally(Scoreboard *board, int64_t from_slot, int64_t to_slot) {
    size_t counters = FIXED_CHANNEL_ACKS + board->scenario->band.channels;
    if (!scoreboard_tally(board, from_slot, to_slot))
        *APPEND(board->tallies) =
            (Tally){from_slot, to_slot, counters,
                    NEW_ARRAY(double, counters * board->scenario->actors.count)};
}

Scoreboard scoreboard_create(const Scenario *scenario) {
    Scoreboard board = {scenario, .senders = NEW_ARRAY(Sender, scenario->actors.count),
                        .first_flat_ns = NEVER_NS};
    for (size_t i = 0; i < scenario->actors.count; i++)
        board.senders[i] = (Sender){.payload_id = -1, .unacked_slot = -1};
    add_tally(&board, 0, scenario->timing.slots);
    EACH (expectation, scenario->expectations)
        add_tally(&board, expectation->from_slot, expectation->to_slot);
    return board;
}

void scoreboard_release(Scoreboard *board) {
    EACH (tally, board->tallies)
        free(tally->counts);
    free(board->tallies.items);
    free(board->senders);
}

// In the slot in which it was made, so that a range's ratio is of the same packets.
static void add_delivery(Scoreboard *board, unsigned origin, double bits, Interval journey) {
    int64_t slot = slot_at(&board->scenario->timing, journey.start_ns);
    score(board, slot, origin, PACKETS_DELIVERED, 1);
    score(board, slot, origin, PACKET_BITS, bits);
    score(board, slot, origin, PACKET_DELAY_S, to_seconds(journey.end_ns - journey.start_ns));
}

static void add_payload(Scoreboard *board, const Flight *flight) {
    unsigned source = flight->transmission.source;
    Sender *sender = &board->senders[source];
    if (sender->payload_id != flight->header.payload_id) {
        sender->payload_id = flight->header.payload_id;
        sender->payload_first_sent_ns = flight->transmission.start_ns;
        sender->payload_arrived = false;
        score(board, flight->slot, source, PACKETS_BY_EVENT + PACKET_EVENT__MADE,
              !flight->packet.is_tagged);
    }
    if (flight->reception.fate != FATE_DELIVERED)
        return;
    if (flight->addressee != NOBODY) {
        sender->unacked_slot = flight->slot;
        sender->unacked_stamp = flight->header.slot;
        sender->unacked_on_primary = flight->on_primary;
        sender->unacked_addressee = flight->addressee;
        score(board, flight->slot, source, ACKS_LOST_BY_FATE + FATE_LATE, 1); // until one is sent
    }
    if (sender->payload_arrived)
        return;
    sender->payload_arrived = true;
    score(board, flight->slot, source, PAYLOADS, 1);
    double bits = 8.0 * (double)(flight->packet.is_tagged ? flight->packet.bytes
                                                          : flight->size - FRAME_OVERHEAD_BYTES);
    if (!flight->packet.is_tagged)
        add_delivery(board, source, bits,
                     (Interval){sender->payload_first_sent_ns, flight->reception.end_ns});
    score(board, flight->slot, source, PAYLOAD_BITS, bits);
    score(board, flight->slot, source, PAYLOAD_LATENCY_S,
          to_seconds(flight->reception.end_ns - sender->payload_first_sent_ns));
}

static void add_jamming(Scoreboard *board, int64_t slot, unsigned sender, bool on_primary,
                        const Reception *loss) {
    if (loss->fate != FATE_JAMMER)
        return;
    score(board, slot, sender, JAMMED_OFF_PRIMARY, !on_primary);
    score(board, slot, loss->culprit, FRAMES_DESTROYED, 1);
}

static void add_frame(Scoreboard *board, const Flight *flight) {
    unsigned source = flight->transmission.source;
    Fate fate = flight->reception.fate;
    score(board, flight->slot, source, FRAMES_SENT, 1);
    score(board, flight->slot, source, FRAMES_BY_FATE + fate, 1);
    if (flight->on_primary)
        score(board, flight->slot, source, FRAMES_ON_PRIMARY, 1);
    add_jamming(board, flight->slot, source, flight->on_primary, &flight->reception);
    if (flight->has_header && flight->header.kind != FRAME_BEACON)
        add_payload(board, flight);
    const Cargo *packet = &flight->packet;
    if (packet->arrived_ns)
        add_delivery(board, packet->origin, 8.0 * packet->bytes,
                     (Interval){packet->made_ns, packet->arrived_ns});
}

// A true Ack comes from the addressee, for a frame that did arrive.
static void add_ack(Scoreboard *board, const Flight *ack) {
    if (ack->addressee == NOBODY || ack->reception.fate == FATE_UNFINISHED)
        return;
    unsigned node = ack->addressee;
    Sender *sender = &board->senders[node];
    int64_t slot = sender->unacked_slot;
    if (sender->unacked_addressee != (int)ack->transmission.source || slot < 0 ||
        sender->unacked_stamp != ack->header.slot)
        return;
    sender->unacked_slot = -1;
    score(board, slot, node, ACKS_LOST_BY_FATE + FATE_LATE, -1);
    if (ack->reception.fate != FATE_DELIVERED) {
        score(board, slot, node, ACKS_LOST_BY_FATE + ack->reception.fate, 1);
        add_jamming(board, slot, node, sender->unacked_on_primary, &ack->reception);
        return;
    }
    score(board, slot, node, ACKS, 1);
    score(board, slot, node, ACKS_BY_CAPACITY, ack->capacity_share);
    if (++sender->acks % PACKETS_A_MESSAGE == 0) {
        score(board, slot, node, MESSAGES, 1);
        score(board, slot, node, MESSAGE_SLOTS, (double)(slot + 1 - sender->message_start_slot));
        sender->message_start_slot = slot + 1;
    }
}

static void add_flight(void *board, const Flight *flight) {
    if (flight->transmission.role == ROLE__JAMMER)
        return;
    if (flight_is_ack(flight))
        add_ack(board, flight);
    else
        add_frame(board, flight);
}

void score_over(Scoreboard *board, Interval time, unsigned actor, unsigned counter, double rate) {
    const Timing *timing = &board->scenario->timing;
    EACH (tally, board->tallies) {
        int64_t from_ns = later(time.start_ns, slot_start_ns(timing, tally->from_slot));
        int64_t to_ns = earlier(time.end_ns, slot_start_ns(timing, tally->to_slot));
        tally->counts[actor * tally->counters + counter] +=
            rate * to_seconds(later(0, to_ns - from_ns));
    }
}

// Parts that sound together share their airtime.
static void add_airtime(Scoreboard *board, const Transmission *transmission, double sign,
                        unsigned parts) {
    Interval time = {transmission->start_ns, transmission->end_ns};
    score_over(board, time, transmission->source, EMITTING_S, sign / parts);
    score_over(board, time, transmission->source, ENERGY_J,
               sign * acoustic_watts(transmission->power));
}

static bool counts_airtime(const Transmission *transmission) {
    return transmission->role == ROLE__PRIMARY || transmission->role == ROLE__JAMMER;
}

static void add_onset(void *board, const Onset *onset) {
    if (!counts_airtime(onset->transmission))
        return;
    score(board, onset->slot, onset->transmission->source, EMISSIONS, 1);
    add_airtime(board, onset->transmission, 1, onset->parts);
}

static void take_back(void *board, const Transmission *unsent) {
    if (counts_airtime(unsent))
        add_airtime(board, unsent, -1, 1);
}

Observer scoreboard_observer(Scoreboard *board) {
    return (Observer){board, add_onset, take_back, add_flight};
}

void scoreboard_stop(Scoreboard *board, int64_t slot) {
    for (unsigned i = 0; i < board->scenario->actors.count; i++)
        if (board->senders[i].unacked_slot == slot)
            score(board, slot, i, ACKS_LOST_BY_FATE + FATE_LATE, -1);
}
