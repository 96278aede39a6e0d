// The emulator's housekeeping, once a slot: settle the frames that have landed, run the script,
// move the actors, and forget the sound that nobody can hear any more.
#include "channel-emu/engine/station.h"

// What each sender would have scored on each channel, in the slot that has just ended.
static void score_fixed_channels(Emulator *emulator, const Station *station) {
    const Scenario *scenario = emulator->scenario;
    const NodeSpec *node = &station->spec.node;
    const Sensing *sensing = &station->spec.sensing;
    Span first = channel_span(&scenario->band, 0);
    int64_t from_ns =
        data_start_ns(&scenario->timing, emulator->slot) +
        geometry_coupling(emulator->geometry, station->index, node->peer, span_centre(first))
            .delay_ns;
    int64_t to_ns = from_ns + frame_airtime_ns(node->payload_bytes, node->bit_rate);
    for (unsigned k = 0; k < scenario->band.channels; k++)
        if (!water_is_blocked(emulator->water, node->peer, k, from_ns, to_ns))
            score(&emulator->board, emulator->slot, station->index, FIXED_CHANNEL_ACKS + k,
                  sensing->model == SENSING_PERFECT ? 1 : 1 - for_channel(sensing->false_alarm, k));
}

static void land(Emulator *emulator, Flight *flight) {
    const double *gains =
        flight->addressee == NOBODY ? NULL : emulator->stations.items[flight->addressee].gains;
    scoreboard_add_flight(&emulator->board, flight,
                          gains && flight->channel >= 0 ? gains[flight->channel] : 0);
    digest_flight(emulator->digest, flight);
    NOTIFY(emulator, flight, flight);
    free(flight);
}

// Every receiver must have caught up.
static void land_flights(Emulator *emulator, int64_t ended_by_ns) {
    size_t landed = 0;
    while (landed < emulator->flights.count &&
           emulator->flights.items[landed]->transmission.end_ns <= ended_by_ns)
        land(emulator, emulator->flights.items[landed++]);
    DROP_FIRST(emulator->flights, landed);
}

// The earliest moment that the station may yet ask the water about.
static int64_t interest_ns(const Station *station) {
    int64_t earliest_ns = station->hydrophone.pending ? station->hydrophone.start_ns : NEVER_NS;
    for (size_t i = station->senses.done; i < station->senses.orders.count; i++)
        earliest_ns = earlier(earliest_ns, station->senses.orders.items[i].start_ns);
    if (station->receiver.locked.count)
        earliest_ns = earlier(earliest_ns, station->receiver.locked.items->sound.start_ns);
    return earliest_ns;
}

static void settle_slot(Emulator *emulator) {
    int64_t horizon_ns = emulator->now_ns;
    EACH (station, emulator->stations) {
        if (station->receiver.coming.count || station->receiver.locked.count)
            receiver_catch_up(emulator, station);
        if (station->hydrophone.unreported)
            hydrophone_report(emulator, station);
        if (station->gains && emulator->slot >= 0)
            score_fixed_channels(emulator, station);
        horizon_ns = earlier(horizon_ns, interest_ns(station));
    }
    int64_t longest_delay_ns = emulator->scenario->longest_delay_ns;
    land_flights(emulator, emulator->now_ns - longest_delay_ns);
    water_forget(emulator->water, horizon_ns - longest_delay_ns);
}

static void run_step(Emulator *emulator, const Step *step) {
    const Sea *sea = geometry_sea(emulator->geometry);
    if (sea->sound_speed_mps != step->sea.sound_speed_mps ||
        sea->spreading != step->sea.spreading || sea->wind_mps != step->sea.wind_mps ||
        sea->shipping != step->sea.shipping)
        digest_sea(emulator->digest, &step->sea);
    geometry_apply(emulator->geometry, step);
    EACH (change, step->changes) {
        Station *station = &emulator->stations.items[change->actor];
        station->needs_setup |= change->spec.active && !station->spec.active;
        station->spec = change->spec;
    }
    EACH (station, emulator->stations)
        briefing_update(emulator, station);
}

void slot_begin(Emulator *emulator) {
    const Scenario *scenario = emulator->scenario;
    settle_slot(emulator);
    if (++emulator->slot == scenario->timing.slots) {
        run_end(emulator);
        return;
    }
    if (emulator->slot > 0)
        geometry_advance(emulator->geometry);
    if (emulator->next_step < scenario->script.count &&
        scenario->script.items[emulator->next_step].slot == emulator->slot)
        run_step(emulator, &scenario->script.items[emulator->next_step++]);
    set_timer(emulator, emulator->stations.items, SLOT,
              slot_start_ns(&scenario->timing, emulator->slot + 1));
}

void run_end(Emulator *emulator) {
    EACH (station, emulator->stations) {
        receiver_catch_up(emulator, station);
        EACH (arrival, station->receiver.coming)
            *APPEND(station->receiver.locked) = *arrival;
        station->receiver.coming.count = 0;
        receiver_interrupt(emulator, station, FATE_UNFINISHED);
    }
    land_flights(emulator, NEVER_NS);
    emulator->over = true;
}
