// A modem's queues of commands, and how it carries them out.
#include "channel-emu/engine/station.h"

#include "lib/phy/error_rates.h"

static void schedule_sense(Emulator *emulator, Station *station) {
    bool any = station->senses.done < station->senses.orders.count;
    set_timer(emulator, station, SENSE,
              any ? station->senses.orders.items[station->senses.done].end_ns : NEVER_NS);
}

static void schedule_transmit(Emulator *emulator, Station *station) {
    bool any = station->transmits.done < station->transmits.orders.count;
    set_timer(emulator, station, TRANSMIT,
              any ? station->transmits.orders.items[station->transmits.done].transmission.start_ns
                  : NEVER_NS);
}

static Flight *prepare_flight(const Emulator *emulator, const Transmission *transmission,
                              ProtobufCBinaryData data) {
    Flight *flight = reallocate(NULL, 1, sizeof *flight + data.len);
    *flight = (Flight){
        .transmission = *transmission,
        .channel = channel_of(&emulator->scenario->band, transmission->span),
        .bit_rate =
            8.0 * (double)data.len / to_seconds(transmission->end_ns - transmission->start_ns),
        .addressee = NOBODY,
        .reception = {FATE_NOT_LISTENING, NOBODY, 0, NAN, 0},
        .size = data.len,
    };
    memcpy(flight->data, data.data, data.len);
    // A modem's preamble and parity take time too, and are not among its bytes.
    if (transmission->waveform == WAVEFORM__SPREAD)
        flight->bit_rate = SPREAD_BIT_RATE;
    else
        flight->has_header = frame_peek(data.data, data.len, &flight->header);
    unsigned destination = flight->header.destination;
    if (flight->has_header && destination < emulator->stations.count &&
        emulator->stations.items[destination].spec.role == ROLE__NODE)
        flight->addressee = (int)destination;
    return flight;
}

static void order_transmit(Emulator *emulator, Station *station, const Transmit *transmit) {
    if (transmit->level_db != station->level_db) {
        station->level_db = transmit->level_db;
        station->level_power = from_db(transmit->level_db);
    }
    Transmission transmission = {transmit->start_ns, transmit->start_ns + transmit->duration_ns,
                                 SPAN_OF(transmit),  station->level_power,
                                 station->index,     station->spec.role,
                                 transmit->waveform};
    Flight *flight =
        transmit->data.len ? prepare_flight(emulator, &transmission, transmit->data) : NULL;
    *APPEND(station->transmits.orders) = (TransmitOrder){transmission, flight, transmit->if_idle};
}

static bool is_in_time(Emulator *emulator, const Station *station, int64_t acts_ns) {
    if (acts_ns < emulator->now_ns)
        score(&emulator->board, emulator->slot, station->index, LATE_COMMANDS, 1);
    return acts_ns >= emulator->now_ns;
}

void transceiver_take_orders(Emulator *emulator, Station *station, const Plan *plan) {
    DROP_FIRST(station->senses.orders, station->senses.done);
    DROP_FIRST(station->transmits.orders, station->transmits.done);
    station->senses.done = station->transmits.done = 0;
    for (size_t i = 0; i < plan->n_senses; i++) {
        const Sense *sense = plan->senses[i];
        SenseOrder order = {sense->start_ns, sense->start_ns + sense->duration_ns, SPAN_OF(sense),
                            sense->measure};
        if (is_in_time(emulator, station, order.end_ns))
            *APPEND(station->senses.orders) = order;
        else
            station->read_idle = false;
    }
    for (size_t i = 0; i < plan->n_transmits; i++)
        if (is_in_time(emulator, station, plan->transmits[i]->start_ns))
            order_transmit(emulator, station, plan->transmits[i]);
    schedule_sense(emulator, station);
    schedule_transmit(emulator, station);
}

void transceiver_cancel_orders(Emulator *emulator, Station *station) {
    for (size_t i = station->transmits.done; i < station->transmits.orders.count; i++)
        free(station->transmits.orders.items[i].flight);
    station->senses.done = station->senses.orders.count;
    station->transmits.done = station->transmits.orders.count;
    schedule_sense(emulator, station);
    schedule_transmit(emulator, station);
}

void transceiver_fall_silent(Emulator *emulator, Station *station) {
    transceiver_cancel_orders(emulator, station);
    Transmission unsent = station->sending;
    if (unsent.end_ns <= emulator->now_ns)
        return;
    station->sending.end_ns = unsent.start_ns = emulator->now_ns;
    water_silence(emulator->water, station->index, emulator->now_ns);
    if (unsent.role == ROLE__PRIMARY || unsent.role == ROLE__JAMMER)
        scoreboard_take_back(&emulator->board, &unsent);
}

double busy_chance(const Sensing *sensing, unsigned channel, double snr, double time_bandwidth) {
    if (sensing->model == SENSING_PERFECT)
        return snr > 1;
    double false_alarm = for_channel(sensing->false_alarm, channel);
    if (sensing->model == SENSING_ENERGY)
        return energy_busy_chance(snr, time_bandwidth, false_alarm);
    return snr > 1 ? 1 - for_channel(sensing->miss, channel) : false_alarm;
}

static double mean_power(Emulator *emulator, const Station *station, const SenseOrder *order) {
    Sounds sounds =
        water_sounds(emulator->water, station->index, order->span, order->start_ns, order->end_ns);
    double energy = 0;
    // A jammer senses only to spare the primaries, and a modem's packet is plainly not theirs.
    EACH (sound, sounds)
        if (station->spec.role != ROLE__JAMMER || sound->transmission->role != ROLE__MODEM)
            energy += sound->power * (double)(earlier(sound->end_ns, order->end_ns) -
                                              later(sound->start_ns, order->start_ns));
    return energy / (double)(order->end_ns - order->start_ns);
}

void transceiver_sense(Emulator *emulator, Station *station) {
    const SenseOrder *order = &station->senses.orders.items[station->senses.done++];
    schedule_sense(emulator, station);
    if (!is_on(station))
        return;
    double power = mean_power(emulator, station, order);
    double noise = geometry_noise(emulator->geometry, order->span);
    int channel = channel_of(&emulator->scenario->band, order->span);
    double chance =
        busy_chance(&station->spec.sensing, channel < 0 ? 0 : channel, power / noise,
                    to_seconds(order->end_ns - order->start_ns) * span_width(order->span));
    bool busy =
        random_chance(&station->random, chance) || station->sending.end_ns > order->start_ns;
    station->read_idle = !busy;
    inbox_reading(station, busy, order->measure ? to_db(power + noise) : 0);
}

static void launch(Emulator *emulator, Flight *flight) {
    flight->slot = emulator->slot;
    flight->noise = geometry_noise(emulator->geometry, flight->transmission.span);
    flight->on_primary = flight->channel >= 0 &&
                         water_has_primary(emulator->water, flight->channel, emulator->now_ns);
    *APPEND(emulator->flights) = flight;
    receivers_announce(emulator, flight);
}

void transceiver_transmit(Emulator *emulator, Station *station) {
    const TransmitOrder *order = &station->transmits.orders.items[station->transmits.done++];
    const Transmission *transmission = &order->transmission;
    schedule_transmit(emulator, station);
    if (!is_on(station) || (order->if_idle && !station->read_idle)) {
        free(order->flight);
        return;
    }
    if (station->receiver.coming.count || station->receiver.locked.count) {
        receiver_catch_up(emulator, station);
        receiver_interrupt(emulator, station, FATE_HALF_DUPLEX);
    }
    station->sending = *transmission;
    water_add(emulator->water, transmission);
    digest_transmission(emulator->digest, transmission,
                        geometry_position(emulator->geometry, station->index));
    if (transmission->role == ROLE__PRIMARY || transmission->role == ROLE__JAMMER)
        scoreboard_add_emission(&emulator->board, emulator->slot, transmission);
    if (order->flight)
        launch(emulator, order->flight);
    else
        NOTIFY(emulator, sound, transmission);
}
