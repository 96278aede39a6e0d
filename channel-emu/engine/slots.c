// The emulator's housekeeping, once a slot: settle the frames that have landed, run the script,
// move the actors, and forget the sound that nobody can hear any more.
#include "channel-emu/engine/slots.h"
#include "channel-emu/engine/battery.h"
#include "channel-emu/engine/briefing.h"
#include "channel-emu/engine/bursts.h"
#include "channel-emu/engine/hindsight.h"
#include "channel-emu/engine/hydrophone.h"
#include "channel-emu/engine/receiver.h"
#include "channel-emu/engine/sound.h"

static void land(Emulator *emulator, Flight *flight) {
    Reception *reception = &flight->reception;
    if (flight_is_ack(flight) && flight->transmission.role == ROLE__NODE &&
        emulator->scenario->network.mac->time != TIME_UNSLOTTED &&
        (reception->fate == FATE_DELIVERED || reception->fate == FATE_UNFINISHED) &&
        reception->end_ns > slot_start_ns(&emulator->scenario->timing, flight->slot + 1))
        reception->fate = FATE_LATE;
    if (flight->packet.is_tagged)
        ledger_settle(emulator->ledger, flight);
    if (flight->transmission.is_frame)
        NOTIFY(emulator, flight, flight);
    free(flight);
}

// Every receiver must have caught up.
static void land_flights(Emulator *emulator, int64_t ended_by_ns) {
    size_t landed = 0;
    while (landed < emulator->launches.count &&
           emulator->launches.items[landed].flight->transmission.end_ns <= ended_by_ns)
        land(emulator, emulator->launches.items[landed++].flight);
    DROP_FIRST(emulator->launches, landed);
    emulator->landed += landed;
}

// The earliest moment that the station may yet ask the water about.
static int64_t interest_ns(const Emulator *emulator, const Station *station) {
    int64_t earliest_ns = station->hydrophone.asked ? station->hydrophone.time.start_ns : NEVER_NS;
    if (station->spec.device->samples)
        earliest_ns =
            earlier(earliest_ns, emulator->now_ns - sniffer_buffer_ns(&emulator->scenario->timing,
                                                                      emulator->window_ns));
    for (size_t i = station->senses.done; i < station->senses.orders.count; i++)
        earliest_ns = earlier(earliest_ns, station->senses.orders.items[i].start_ns);
    if (station->receiver.locked.count)
        earliest_ns = earlier(earliest_ns, station->receiver.locked.items->sound.start_ns);
    return earliest_ns;
}

static void settle_slot(Emulator *emulator) {
    int64_t horizon_ns = emulator->now_ns;
    EACH (station, emulator->stations) {
        if (receiver_has_work(emulator, station))
            receiver_catch_up(emulator, station);
        if (station->hydrophone.unreported)
            hydrophone_report(emulator, station);
        if (station->hydrophone.bursts.count)
            bursts_settle(emulator, station, false);
        if (station->gains.of_channel && station->spec.node.has_regret && emulator->slot >= 0)
            hindsight_score(emulator, station);
        horizon_ns = earlier(horizon_ns, interest_ns(emulator, station));
    }
    int64_t longest_delay_ns = emulator->longest_delay_ns;
    land_flights(emulator, emulator->now_ns - longest_delay_ns);
    water_forget(emulator->water, horizon_ns - longest_delay_ns);
}

static const Step *take_step(Emulator *emulator) {
    const Scenario *scenario = emulator->scenario;
    emulator->next_step += emulator->next_step < scenario->script.count &&
                           scenario->script.items[emulator->next_step].slot == emulator->slot;
    const Step *step = steering_take(emulator->steering, emulator->slot);
    if (!step)
        return NULL;
    emulator->reach_ns = later(emulator->reach_ns, step->reach_ns);
    emulator->longest_delay_ns = later(emulator->longest_delay_ns, step->longest_delay_ns);
    NOTIFY(emulator, step, step);
    if (!seas_are_equal(geometry_sea(emulator->geometry), &step->sea))
        NOTIFY(emulator, sea, &step->sea);
    EACH (change, step->changes) {
        Station *station = &emulator->stations.items[change->actor];
        station->needs_setup |= change->spec.active && !station->spec.active;
        briefing_note_change(emulator, station, &change->spec);
        station->spec = change->spec;
        battery_settle(emulator, station);
    }
    return step;
}

static void move_on(Emulator *emulator) {
    const Step *step = take_step(emulator);
    double seconds = emulator->slot > 0 ? to_seconds(emulator->scenario->timing.slot_ns) : 0;
    if (!geometry_advance(emulator->geometry, seconds, step))
        return;
    water_note_moves(emulator->water, emulator->now_ns);
    EACH (station, emulator->stations)
        (step ? briefing_update : briefing_follow)(emulator, station);
}

void slot_begin(Emulator *emulator) {
    const Scenario *scenario = emulator->scenario;
    settle_slot(emulator);
    if (++emulator->slot == scenario->timing.slots) {
        run_end(emulator);
        return;
    }
    if (emulator->slot >= 0)
        move_on(emulator);
    sound_follow(emulator);
    set_timer(emulator, emulator->stations.items, SLOT,
              slot_start_ns(&scenario->timing, emulator->slot + 1));
}

void run_end(Emulator *emulator) {
    EACH (station, emulator->stations) {
        receiver_shut_down(emulator, station);
        bursts_settle(emulator, station, true);
        battery_settle(emulator, station);
    }
    land_flights(emulator, NEVER_NS);
    emulator->over = true;
}
