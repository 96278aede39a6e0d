#include "jammer/jammer.h"

#include "jammer/strategy.h"
#include "lib/learning/ranking.h"

static const Observation no_observation = {.channel = NO_TARGET, .data_channel = NO_TARGET};

static void *create(Actor *actor, Error *error) {
    (void)error;
    Jammer *jammer = NEW(Jammer);
    *jammer = (Jammer){actor, .channels = actor->setup->band->channels, .observed = no_observation};
    jammer->last_used = NEW_ARRAY(double, jammer->channels);
    return jammer;
}

static void destroy(void *state) {
    Jammer *jammer = state;
    free(jammer->state);
    free(jammer->last_used);
    free(jammer);
}

// ---- Emitting ----

Transmit *jammer_emit(Jammer *jammer, Span span, Waveform waveform, int64_t start_ns,
                      int64_t duration_ns, bool if_idle) {
    double budget_j = jammer->setup->energy_j;
    double cost_j =
        budget_j ? acoustic_watts(from_db(jammer->actor->setup->level_db)) * to_seconds(duration_ns)
                 : 0;
    bool on_duty = jammer->duty_credit > 1 - 1e-9;
    if (!on_duty || duration_ns < SHORTEST_TRANSMIT_NS || start_ns < jammer->emitting_until_ns ||
        jammer->spent_j + cost_j > budget_j)
        return NULL;
    jammer->emitting_until_ns = start_ns + duration_ns;
    jammer->spent_j += cost_j;
    jammer->conditional_j += if_idle ? cost_j : 0;
    jammer->emitted = true;
    jammer->emitted_for_sure |= !if_idle;
    Transmit *emission = actor_transmit(jammer->actor, span, waveform, start_ns, duration_ns);
    emission->if_idle = if_idle;
    return emission;
}

void jammer_jam(Jammer *jammer, int64_t duration_ns) {
    const Observation *observed = &jammer->observed;
    actor_sense_slot(jammer->actor, observed->channel, observed->slot);
    if (duration_ns)
        jammer_emit(jammer, jammer_span(jammer), jammer->setup->waveform,
                    data_start_ns(jammer->actor->setup->timing, observed->slot), duration_ns, true);
}

void jammer_forge(Jammer *jammer, Transmit *emission, const FrameHeader *header, size_t size) {
    static const uint8_t zeros[PAYLOAD_LIMIT_BYTES];
    frame_seal(actor_attach_data(jammer->actor, emission, size), header, zeros,
               size - FRAME_OVERHEAD_BYTES, NULL);
}

// An emission that a primary prevented costs nothing.
static void settle_accounts(Jammer *jammer) {
    bool prevented = jammer->observed.read_busy;
    if (prevented)
        jammer->spent_j -= jammer->conditional_j;
    if (jammer->emitted_for_sure || (jammer->emitted && !prevented))
        jammer->duty_credit--;
    jammer->conditional_j = 0;
    jammer->emitted = jammer->emitted_for_sure = false;
}

// ---- Listening ----

unsigned jammer_pinned_or_following(Jammer *jammer, int64_t slot) {
    (void)slot;
    return jammer_is_pinned(jammer)
               ? jammer->setup->channel
               : ranked(jammer->last_used, jammer->channels, jammer->setup->rank);
}

static void overhear(Jammer *jammer, const Heard *heard) {
    FrameHeader header;
    if (heard->waveform == WAVEFORM__SPREAD ||
        !frame_peek(heard->data.data, heard->data.len, &header))
        return;
    if (header.kind == FRAME_ACK) {
        jammer->observed.heard_ack = true;
    } else {
        int channel = channel_of(jammer->actor->setup->band, SPAN_OF(heard));
        jammer->observed.data_channel = channel;
        jammer->last_used[channel] = ++jammer->frames_heard;
        jammer->frame = header;
        jammer->frame_bytes = heard->data.len;
        jammer->frame_ns = heard->duration_ns;
        jammer->frame_waveform = heard->waveform;
    }
    if (jammer->strategy->overhear)
        jammer->strategy->overhear(jammer, heard, &header);
}

static void tune(Jammer *jammer, Span span) {
    actor_listen(jammer->actor, span,
                 jammer->strategy->react ? WAKE_ON__FRAME_START : WAKE_ON__NOTHING);
}

// ---- Slots ----

static void start_afresh(Jammer *jammer, const Strategy *strategy) {
    settle_accounts(jammer);
    jammer->strategy = strategy;
    jammer->observed = no_observation;
    jammer->frame_bytes = 0;
    memset(jammer->last_used, 0, jammer->channels * sizeof *jammer->last_used);
    free(jammer->state);
    jammer->state = strategy->create ? strategy->create(jammer) : NULL;
    bool wideband = strategy->hears == HEARS_ALL_CHANNELS;
    tune(jammer, wideband ? band_span(jammer->actor->setup->band) : (Span){0});
}

static void begin_slot(Jammer *jammer, int64_t slot) {
    const Strategy *strategy = jammer->strategy;
    if (strategy->review && jammer->observed.channel != NO_TARGET)
        strategy->review(jammer);
    settle_accounts(jammer);
    jammer->duty_credit = fmin(jammer->duty_credit, 1) + jammer->setup->duty_cycle;

    int before = jammer->observed.channel;
    jammer->observed = no_observation;
    jammer->observed.slot = slot;
    if (!strategy->choose)
        return;
    jammer->observed.channel = (int)strategy->choose(jammer, slot);
    if (strategy->hears == HEARS_OWN_CHANNEL && jammer->observed.channel != before)
        tune(jammer, jammer_span(jammer));
    if (strategy->attack)
        strategy->attack(jammer);
    else
        jammer_jam(jammer, traffic_duration_ns(jammer->actor->setup->timing));
}

// It waits out the guard, by the end of which even a far jammer has heard all of the last slot.
static void keep_time(Jammer *jammer, int64_t now_ns) {
    const Timing *timing = jammer->actor->setup->timing;
    int64_t offset_ns = jammer->strategy->early ? 0 : timing->guard_ns;
    int64_t slot = later(jammer->next_slot, slot_from(timing, later(0, now_ns - offset_ns)));
    if (now_ns == slot_start_ns(timing, slot) + offset_ns)
        begin_slot(jammer, slot++);
    jammer->next_slot = slot;
    jammer->actor->plan.wake_ns = slot_start_ns(timing, slot) + offset_ns;
}

static bool wake(void *state, const Wake *wake, Error *error) {
    Jammer *jammer = state;
    jammer->setup = jammer->actor->setup->jammer;
    if (wake->n_readings) {
        jammer->observed.sensed = true;
        jammer->observed.read_busy = wake->readings[wake->n_readings - 1]->busy;
    }
    const Strategy *strategy =
        wake->setup ? strategy_find(jammer->setup->strategy) : jammer->strategy;
    if (!strategy)
        return FAIL(error, STATUS_BAD_INPUT, "no strategy `%s`", jammer->setup->strategy);

    if (strategy != jammer->strategy) {
        start_afresh(jammer, strategy);
    } else {
        for (size_t i = 0; i < wake->n_heard; i++) {
            if (!wake->heard[i]->begun)
                overhear(jammer, wake->heard[i]);
            else if (strategy->react)
                strategy->react(jammer, wake->heard[i], wake->now_ns);
        }
    }
    if (strategy->choose || strategy->react)
        keep_time(jammer, wake->now_ns);
    return true;
}

const Behaviour jammer_behaviour = {ROLE__JAMMER, create, wake, destroy};
