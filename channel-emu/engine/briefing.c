// An actor's own part of the scenario. This is the one place that decides what an actor may know.
#include "channel-emu/engine/station.h"

#include "lib/learning/hmm.h"

#define MESSAGE(arena, Type, descriptor, ...)                                                      \
    ((Type *)memcpy(arena_allocate(arena, sizeof(Type)),                                           \
                    &(Type){PROTOBUF_C_MESSAGE_INIT(&(descriptor)), __VA_ARGS__}, sizeof(Type)))

ChannelModel true_model(const Emulator *emulator, const Station *sensor, unsigned channel) {
    const Scenario *scenario = emulator->scenario;
    Span span = channel_span(&scenario->band, channel);
    ChannelModel model = {PROTOBUF_C_MESSAGE_INIT(&channel_model__descriptor), .busy_to_idle = 1};
    double snr = 0;
    unsigned primaries = 0;
    EACH (station, emulator->stations) {
        const ActorSpec *spec = &station->spec;
        if (spec->role != ROLE__PRIMARY || spec->primary.channel != channel || !spec->active)
            continue;
        double to_idle = for_channel(spec->primary.busy_to_idle, channel);
        double to_busy = for_channel(spec->primary.idle_to_busy, channel);
        // Several primaries count as the one chain that is idle as often, and for as long.
        if (primaries++ && model.idle_to_busy + to_busy > 0) {
            double idle =
                idle_share(to_idle, to_busy) * idle_share(model.busy_to_idle, model.idle_to_busy);
            to_busy = 1 - (1 - to_busy) * (1 - model.idle_to_busy);
            to_idle = fmin(1, to_busy * idle / (1 - idle));
        }
        model.busy_to_idle = to_idle;
        model.idle_to_busy = to_busy;
        Coupling coupling =
            geometry_coupling(emulator->geometry, station->index, sensor->index, span_centre(span));
        snr = fmax(snr, from_db(spec->level_db) * coupling.gain /
                            geometry_noise(emulator->geometry, span));
    }
    double time_bandwidth = to_seconds(scenario->timing.sense_ns) * span_width(span);
    const Sensing *sensing = &sensor->spec.sensing;
    model.false_alarm = busy_chance(sensing, channel, 0, time_bandwidth);
    model.miss = 1 - busy_chance(sensing, channel, primaries ? snr : INFINITY, time_bandwidth);
    return model;
}

static ChannelModel **priors(const Emulator *emulator, const Station *sensor, Arena *arena) {
    unsigned channels = emulator->scenario->band.channels;
    ChannelModel **list = ARENA_ARRAY(arena, ChannelModel *, channels);
    for (unsigned k = 0; k < channels; k++) {
        list[k] = ARENA_ARRAY(arena, ChannelModel, 1);
        *list[k] = true_model(emulator, sensor, k);
    }
    return list;
}

// The slot of the script's next change to what this primary does.
static int64_t next_change_slot(const Emulator *emulator, const Station *station) {
    const Scenario *scenario = emulator->scenario;
    for (size_t i = emulator->next_step; i < scenario->script.count; i++)
        EACH (change, scenario->script.items[i].changes)
            if (change->actor == station->index)
                return scenario->script.items[i].slot;
    return scenario->timing.slots;
}

static PrimarySetup *brief_primary(const Emulator *emulator, Station *station, Arena *arena) {
    if (station->until_slot <= later(emulator->slot, 0))
        station->until_slot = next_change_slot(emulator, station);
    const PrimarySpec *primary = &station->spec.primary;
    return MESSAGE(arena, PrimarySetup, primary_setup__descriptor, .channel = primary->channel,
                   .busy_to_idle = for_channel(primary->busy_to_idle, primary->channel),
                   .idle_to_busy = for_channel(primary->idle_to_busy, primary->channel),
                   .until_slot = station->until_slot);
}

static void update_gains(const Emulator *emulator, Station *station) {
    const Band *band = &emulator->scenario->band;
    Path path = geometry_path(emulator->geometry, station->index, station->spec.node.peer);
    double *gains = station->gains = reallocate(station->gains, band->channels, sizeof(double));
    double best = 0;
    for (unsigned k = 0; k < band->channels; k++) {
        gains[k] = sea_capacity_bps(geometry_sea(emulator->geometry), path, station->spec.level_db,
                                    channel_span(band, k));
        best = fmax(best, gains[k]);
    }
    for (unsigned k = 0; k < band->channels; k++)
        gains[k] = best > 0 ? gains[k] / best : 1;
}

static NodeSetup *brief_node(Emulator *emulator, Station *station, Arena *arena) {
    const Scenario *scenario = emulator->scenario;
    const NodeSpec *node = &station->spec.node;
    unsigned channels = scenario->band.channels;
    NodeSetup *setup = MESSAGE(
        arena, NodeSetup, node_setup__descriptor, .address = station->index,
        .policy = (char *)node->policy, .payload_bytes = node->payload_bytes,
        .frame_key = {scenario->authenticate ? FRAME_KEY_BYTES : 0, emulator->frame_key},
        .bit_rate = node->bit_rate, .modulation = node->modulation, .channel = node->channel,
        .load = node->load, .udp_in = (char *)node->udp_in, .udp_out = (char *)node->udp_out,
        .acknowledges = node->acknowledges, .ack_offset_ns = node->ack_offset_ns);
    setup->mab_aca = MESSAGE(arena, MabAcaSetup, mab_aca_setup__descriptor,
                             .reward_ack = node->mab_aca.reward != REWARD_HMM,
                             .reward_hmm = node->mab_aca.reward != REWARD_ACK,
                             .equal_gains = node->mab_aca.gains == GAINS_EQUAL,
                             .training = node->mab_aca.training);
    if (node->peer == NO_PEER)
        return setup;

    setup->send_to_case = NODE_SETUP__SEND_TO_PEER;
    setup->peer = node->peer == EVERY_NODE ? ADDRESS_ALL : node->peer;
    if (node->peer != EVERY_NODE) {
        update_gains(emulator, station);
        setup->gains = station->gains;
        setup->n_gains = channels;
        setup->takes_turns = scenario->actors.items[node->peer].node.peer == (int)station->index;
    }
    if (strcmp(node->policy, "myopic") == 0 || strcmp(node->policy, "myopic-ack") == 0) {
        setup->priors = priors(emulator, station, arena);
        setup->n_priors = channels;
    }
    return setup;
}

// The first node that sends; failing that, `otherwise`.
static const Station *first_sender(const Emulator *emulator, const Station *otherwise) {
    EACH (station, emulator->stations)
        if (station->spec.role == ROLE__NODE && station->spec.node.peer != NO_PEER)
            return station;
    return otherwise;
}

static JammerSetup *brief_jammer(const Emulator *emulator, const Station *station, Arena *arena) {
    const JammerSpec *jammer = &station->spec.jammer;
    JammerSetup *setup = MESSAGE(
        arena, JammerSetup, jammer_setup__descriptor, .strategy = (char *)jammer->strategy,
        .rank = jammer->rank, .count = jammer->count, .waveform = jammer->waveform,
        .dwell = jammer->dwell, .duty_cycle = jammer->duty_cycle, .energy_j = jammer->energy_j,
        .replay = jammer->replay, .channels = ARENA_ARRAY(arena, uint32_t, jammer->channels.count));
    EACH (channel, jammer->channels)
        setup->channels[setup->n_channels++] = (uint32_t)*channel;
    if (jammer->channel != UNSET) {
        setup->pinned_case = JAMMER_SETUP__PINNED_CHANNEL;
        setup->channel = jammer->channel;
    }
    bool is_static = strcmp(jammer->strategy, "static") == 0;
    if (is_static || strcmp(jammer->strategy, "myopic") == 0) {
        setup->priors =
            priors(emulator, is_static ? first_sender(emulator, station) : station, arena);
        setup->n_priors = emulator->scenario->band.channels;
    }
    return setup;
}

static void brief_role(Emulator *emulator, Station *station, Setup *setup, Arena *arena) {
    const ActorSpec *spec = &station->spec;
    switch (spec->role) {
    case ROLE__PRIMARY:
        setup->role_case = SETUP__ROLE_PRIMARY;
        setup->primary = brief_primary(emulator, station, arena);
        break;
    case ROLE__NODE:
        setup->role_case = SETUP__ROLE_NODE;
        setup->node = brief_node(emulator, station, arena);
        break;
    case ROLE__JAMMER:
        setup->role_case = SETUP__ROLE_JAMMER;
        setup->jammer = brief_jammer(emulator, station, arena);
        break;
    case ROLE__SNIFFER:
        setup->role_case = SETUP__ROLE_SNIFFER;
        setup->sniffer =
            MESSAGE(arena, SnifferSetup, sniffer_setup__descriptor, .keep = spec->sniffer.keep,
                    .model = spec->sniffer.model_file.len ? NULL : (char *)spec->sniffer.model,
                    .model_file = spec->sniffer.model_file,
                    .window_offset_ns = window_offset_ns(&emulator->scenario->timing));
        break;
    default:
        setup->role_case = SETUP__ROLE_MODEM;
        setup->modem = MESSAGE(arena, ModemSetup, modem_setup__descriptor,
                               .address = spec->modem.address, .port = (char *)spec->modem.port);
    }
}

void briefing_update(Emulator *emulator, Station *station) {
    const Scenario *scenario = emulator->scenario;
    uint8_t random_key[RANDOM_KEY_BYTES];
    random_derive_key(random_key, scenario->seed, station->spec.name, STREAM_CHOICES);
    Setup setup = {PROTOBUF_C_MESSAGE_INIT(&setup__descriptor),
                   .name = (char *)station->spec.name,
                   .random_key = {sizeof random_key, random_key},
                   .timing = (Timing *)&scenario->timing,
                   .band = (Band *)&scenario->band,
                   .level_db = station->spec.level_db};
    Arena arena = {0};
    brief_role(emulator, station, &setup, &arena);
    Packet packet = {0};
    packet_encode(&packet, &setup.base);
    arena_release(&arena);

    station->needs_setup |= packet.size != station->setup.size ||
                            memcmp(packet.bytes, station->setup.bytes, packet.size) != 0;
    free(station->setup.bytes);
    station->setup = packet;
    if (station->needs_setup)
        wake_now(emulator, station);
}
