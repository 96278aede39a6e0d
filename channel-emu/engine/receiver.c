// A modem's receiver. Frames on their way wait in its list, and are worked through only when
// something depends on them, so a listener that sleeps costs no events.
#include "channel-emu/engine/station.h"

static bool overhears(const Station *station) {
    return station->spec.device->hears == HEARS_ALL_FRAMES;
}

static bool understands(const Station *station, const Transmission *transmission) {
    if (overhears(station))
        return transmission->role != ROLE__JAMMER;
    return device_decodes(station->spec.device, transmission->waveform);
}

static void give_up(const Station *station, const Arrival *arrival, Fate fate, int culprit) {
    Flight *flight = arrival->flight;
    if (!overhears(station))
        flight_record(flight, station->index,
                      &(Reception){fate, culprit, arrival->sound.power / flight->noise, NAN,
                                   arrival->sound.end_ns});
}

static void schedule(Emulator *emulator, const Station *station) {
    const Receiver *receiver = &station->receiver;
    int64_t next_ns = NEVER_NS;
    if (receiver->wake_on >= WAKE_ON__FRAME_START && receiver->coming.count)
        next_ns = receiver->coming.items->sound.start_ns;
    if (wakes_at_end(receiver)) {
        // No frame ends before the first has ended or the second has begun.
        if (receiver->coming.count > 0)
            next_ns = earlier(next_ns, receiver->coming.items[0].sound.end_ns);
        if (receiver->coming.count > 1)
            next_ns = earlier(next_ns, receiver->coming.items[1].sound.start_ns);
        EACH (arrival, receiver->locked)
            next_ns = earlier(next_ns, arrival->sound.end_ns);
    }
    set_timer(emulator, station, RECEIVE, next_ns);
}

static void expect(Emulator *emulator, Station *station, Flight *flight) {
    const Transmission *transmission = &flight->transmission;
    if (transmission->source == station->index || !is_on(station) ||
        !understands(station, transmission))
        return;
    Arrival arrival = arrival_of(emulator, flight, station->index);
    if (arrival.sound.start_ns <= emulator->now_ns)
        return;
    // The flight would be gone before a negligible sound had arrived.
    bool negligible = arrival.sound.start_ns - transmission->start_ns > emulator->longest_delay_ns;
    Fate fate = negligible || (overhears(station) && arrival.sound.power <= flight->noise)
                    ? FATE_NOISE
                : overhears(station) ? FATE_DELIVERED
                                     : link_lock(emulator, &arrival, station->index);
    if (fate != FATE_DELIVERED) {
        give_up(station, &arrival, fate, NOBODY);
        return;
    }
    Arrival *place = APPEND(station->receiver.coming), *first = station->receiver.coming.items;
    for (; place > first && place[-1].sound.start_ns > arrival.sound.start_ns; place--)
        *place = place[-1];
    *place = arrival;
    if (station->receiver.wake_on != WAKE_ON__NOTHING && place - first < 2)
        schedule(emulator, station);
}

// One that is out of range may well be tuned elsewhere, but that is not why it misses the frame.
static void check_range(Emulator *emulator, Flight *flight) {
    const Station *addressee = &emulator->stations.items[flight->addressee];
    Arrival arrival = arrival_of(emulator, flight, addressee->index);
    Fate fate = link_lock(emulator, &arrival, addressee->index);
    if (is_on(addressee) && fate != FATE_DELIVERED)
        give_up(addressee, &arrival, fate, NOBODY);
}

void receivers_announce(Emulator *emulator, Flight *flight) {
    if (flight->addressee != NOBODY &&
        !span_within(flight->transmission.span, emulator->tunings[flight->addressee]))
        check_range(emulator, flight);
    // Two passes, so that the first, over everyone, has no branch to mispredict.
    unsigned *tuned = emulator->tuned, count = 0;
    for (unsigned i = 0; i < emulator->stations.count; i++) {
        tuned[count] = i;
        count += span_within(flight->transmission.span, emulator->tunings[i]);
    }
    for (unsigned i = 0; i < count; i++)
        expect(emulator, &emulator->stations.items[tuned[i]], flight);
}

static bool keep_if_within(const Station *station, const Arrival *arrival, Span span) {
    bool within = span_within(arrival->flight->transmission.span, span);
    if (!within)
        give_up(station, arrival, FATE_NOT_LISTENING, NOBODY);
    return within;
}

void receiver_tune(Emulator *emulator, Station *station, Span span, WakeOn wake_on) {
    receiver_catch_up(emulator, station);
    Span before = emulator->tunings[station->index];
    emulator->tunings[station->index] = span;
    if ((span_width(before) > 0) != (span_width(span) > 0))
        battery_settle(emulator, station);
    station->receiver.wake_on = wake_on;
    KEEP_IF(arrival, station->receiver.coming, keep_if_within(station, arrival, span));
    KEEP_IF(arrival, station->receiver.locked, keep_if_within(station, arrival, span));
    EACH (flight, emulator->flights)
        if (span_within((*flight)->transmission.span, span) &&
            !span_within((*flight)->transmission.span, before))
            expect(emulator, station, *flight);
    schedule(emulator, station);
}

// The frame that holds the receiver on this one's frequencies when it begins, if any.
static const Transmission *holder(const Receiver *receiver, const Arrival *arrival) {
    for (size_t i = receiver->locked.count; i-- > 0;) {
        const Sound *held = &receiver->locked.items[i].sound;
        if (held->end_ns > arrival->sound.start_ns &&
            span_overlap(held->transmission->span, arrival->sound.transmission->span) > EDGE_HZ)
            return held->transmission;
    }
    return NULL;
}

static void begin(Emulator *emulator, Station *station, const Arrival *arrival) {
    if (!overhears(station)) {
        if (arrival->sound.start_ns < station->sending.end_ns) {
            give_up(station, arrival, FATE_HALF_DUPLEX, NOBODY);
            return;
        }
        const Transmission *held = holder(&station->receiver, arrival);
        if (held) {
            give_up(station, arrival, fate_by(held->role), (int)held->source);
            return;
        }
    }
    if (station->receiver.wake_on >= WAKE_ON__FRAME_START)
        inbox_frame(emulator, station, arrival, true);
    *APPEND(station->receiver.locked) = *arrival;
}

// All the sound on some frequencies, from a frame's start until now. The frames that follow that
// one, on the same frequencies, share it.
typedef struct {
    Span span;
    Sounds sounds;
} Backdrop;

static Reception judge(Emulator *emulator, Station *station, Arrival *arrival, Sounds sounds) {
    Reception reception = station->spec.device->mode
                              ? packet_judge(emulator, station, arrival, sounds)
                              : link_judge(emulator, station, arrival, sounds);
    double loss = link_frame_loss(emulator, arrival->flight->transmission.source, station->index);
    if (reception.fate == FATE_DELIVERED && loss && random_chance(&station->random, loss))
        reception.fate = FATE_LINK;
    if (reception.fate != FATE_DELIVERED && !arrival->broken_parts)
        arrival->broken_parts = 1;
    return reception;
}

static bool decode(Emulator *emulator, Station *station, Arrival *arrival, Backdrop *backdrop) {
    Flight *flight = arrival->flight;
    const Sound *frame = &arrival->sound;
    Span span = flight->transmission.span;
    if (span.low_hz != backdrop->span.low_hz || span.high_hz != backdrop->span.high_hz)
        *backdrop = (Backdrop){span, water_sounds(emulator->water, station->index, span,
                                                  frame->start_ns, emulator->now_ns)};
    Reception reception = judge(emulator, station, arrival, backdrop->sounds);
    flight_record(flight, station->index, &reception);
    arrival->sinr = (float)reception.sinr;
    if (reception.fate != FATE_DELIVERED)
        return false;
    if (flight_is_for(flight, station->index) && flight->transmission.role == ROLE__JAMMER)
        score(&emulator->board, flight->slot, station->index, FORGERIES_HEARD, 1);
    else if (flight_is_for(flight, station->index) && !flight_is_ack(flight))
        score(&emulator->board, flight->slot, station->index, FRAMES_RECEIVED, 1);
    return true;
}

static bool finish_if_ended(Emulator *emulator, Station *station, Arrival *arrival,
                            Backdrop *backdrop) {
    if (arrival->sound.end_ns > emulator->now_ns)
        return false;
    if (!is_on(station))
        give_up(station, arrival, FATE_NOT_LISTENING, NOBODY);
    else if (overhears(station) || decode(emulator, station, arrival, backdrop) ||
             station->receiver.wake_on == WAKE_ON__FRAME_EDGES)
        inbox_frame(emulator, station, arrival, false);
    return true;
}

void receiver_catch_up(Emulator *emulator, Station *station) {
    Receiver *receiver = &station->receiver;
    size_t begun = 0;
    while (begun < receiver->coming.count &&
           receiver->coming.items[begun].sound.start_ns <= emulator->now_ns)
        begin(emulator, station, &receiver->coming.items[begun++]);
    DROP_FIRST(receiver->coming, begun);
    Backdrop backdrop = {0};
    KEEP_IF(arrival, receiver->locked, !finish_if_ended(emulator, station, arrival, &backdrop));
    if (receiver->wake_on != WAKE_ON__NOTHING)
        schedule(emulator, station);
}

void receiver_interrupt(Emulator *emulator, Station *station, Fate fate) {
    if (overhears(station) && fate == FATE_HALF_DUPLEX)
        return;
    EACH (arrival, station->receiver.locked) {
        give_up(station, arrival, fate, NOBODY);
        arrival->broken_parts = 1;
        if (fate == FATE_HALF_DUPLEX && station->receiver.wake_on == WAKE_ON__FRAME_EDGES)
            inbox_frame(emulator, station, arrival, false);
    }
    station->receiver.locked.count = 0;
    schedule(emulator, station);
}
