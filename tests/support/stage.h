// Plays a scenario on the real emulator, with opponents that no user gets: jammers that are told
// the truth, and sniffers that lie. The scenario's sender is `auv`.
#pragma once

#include "channel-emu/metrics/metrics.h"
#include "jammer/jammer.h"
#include "node/node.h"
#include "node/policies/dodge/dodge.h"
#include "primary/primary.h"
#include "sim/catalogue.h"
#include "sim/sim.h"

enum { STAGE_CHANNELS = 8, MOST_INFORMANTS = 2 };

typedef struct {
    bool busy[STAGE_CHANNELS], aimed_at[STAGE_CHANNELS];
    int channel; // the node's
    Outcome outcome;
} SlotTruth;

typedef struct Stage Stage;

// Stands in for the scenario's jammer: the channel to strike in a slot. It must look only at
// earlier slots.
typedef unsigned Rival(Stage *stage, int64_t slot);

// Stands in for a sniffer.
typedef struct {
    const char *name;
    Verdict (*say)(Stage *stage, int64_t slot, unsigned channel);
    int64_t late_by;    // slots, beyond the usual one
    int64_t until_slot; // when it dies; 0 for never
} Informant;

typedef struct {
    const char *scenario, *policy;
    const char *setting; // one more PATH=VALUE, or NULL
    int64_t seed;
    Rival *rival;
    Informant informants[MOST_INFORMANTS];
} Cast;

struct Stage {
    const Cast *cast;
    Scenario *scenario;
    SlotTruth *slots; // indexed by slot, the warm-up too
    Random random;
    double notes[4096]; // for a rival or an informant to keep what it likes

    // A copy of the node's `dodge`, fed the same history, and what it would now pick from.
    Dodge *twin;
    Shortlist shortlist;
};

// Behaviours are created without a context.
static Stage *current_stage;

static inline bool was_sent(const SlotTruth *truth) {
    return truth->outcome == OUTCOME_FAILED || truth->outcome == OUTCOME_ACKED;
}

static inline void *rival_create(Actor *actor, Error *error) {
    (void)error;
    return actor;
}

static inline bool rival_wake(void *state, const Wake *wake, Error *error) {
    (void)error;
    Actor *actor = state;
    const Timing *timing = actor->setup->timing;
    int64_t slot = later(0, slot_at(timing, wake->now_ns));
    if (wake->now_ns == sense_start_ns(timing, slot)) {
        unsigned channel = current_stage->cast->rival(current_stage, slot);
        int64_t start_ns = data_start_ns(timing, slot);
        actor_sense(actor, channel_span(actor->setup->band, channel), wake->now_ns,
                    timing->sense_ns);
        actor_transmit(actor, channel_span(actor->setup->band, channel), WAVEFORM__TONE, start_ns,
                       slot_start_ns(timing, ++slot) - start_ns)
            ->if_idle = true;
    }
    actor->plan.wake_ns = sense_start_ns(timing, slot);
    return true;
}

static inline void rival_destroy(void *state) {
    (void)state;
}

static inline const Behaviour *behaviour_for(const Cast *cast, Role role) {
    static const Behaviour rival = {ROLE__JAMMER, rival_create, rival_wake, rival_destroy};
    if (role == ROLE__JAMMER)
        return cast->rival ? &rival : &jammer_behaviour;
    return role == ROLE__NODE ? &node_behaviour : &primary_behaviour;
}

static inline void note_emissions(Stage *stage, Role role, const Plan *plan) {
    const Timing *timing = &stage->scenario->timing;
    for (size_t i = 0; i < plan->n_transmits && role != ROLE__NODE; i++) {
        const Transmit *emission = plan->transmits[i];
        int channel = channel_of(&stage->scenario->band, SPAN_OF(emission));
        int64_t last = slot_at(timing, emission->start_ns + emission->duration_ns - 1);
        for (int64_t slot = slot_at(timing, emission->start_ns); slot <= last; slot++)
            (role == ROLE__PRIMARY ? stage->slots[slot].busy
                                   : stage->slots[slot].aimed_at)[channel] = true;
    }
}

// The sender wakes as each slot starts, to learn how the last one went and to choose again.
static inline void note_sender(Stage *stage, int64_t slot, const Wake *wake, const Plan *plan) {
    if (wake->n_readings) {
        SlotTruth *last = &stage->slots[slot - 1];
        last->outcome = wake->readings[0]->busy ? OUTCOME_SILENT
                        : slot <= 0             ? OUTCOME_IDLE
                        : plan->n_accepted      ? OUTCOME_ACKED
                                                : OUTCOME_FAILED;
        dodge_learn(stage->twin, last->channel, last->outcome);
    }
    if (plan->n_senses)
        stage->slots[slot].channel = channel_of(&stage->scenario->band, SPAN_OF(plan->senses[0]));
}

// Adds the informants' reports to a Wake of the sender's.
static inline void inform(Stage *stage, int64_t now_slot, Wake *wake) {
    static Verdict said[MOST_INFORMANTS][STAGE_CHANNELS];
    static Verdicts reports[MOST_INFORMANTS], *pointers[MOST_INFORMANTS];
    wake->reports = pointers;
    for (unsigned i = 0; i < MOST_INFORMANTS && stage->cast->informants[i].say; i++) {
        const Informant *informant = &stage->cast->informants[i];
        int64_t slot = now_slot - 1 - informant->late_by;
        if (slot < 0 || (informant->until_slot && slot >= informant->until_slot))
            continue;
        for (unsigned k = 0; k < STAGE_CHANNELS; k++)
            said[i][k] = informant->say(stage, slot, k);
        reports[i] = (Verdicts){PROTOBUF_C_MESSAGE_INIT(&verdicts__descriptor), slot,
                                STAGE_CHANNELS, said[i], .sniffer = (char *)informant->name};
        pointers[wake->n_reports++] = &reports[i];
    }
}

typedef struct {
    Stage *stage;
    const ActorSpec *spec;
    Actor *actor;
} Part;

static inline const Plan *stage_answer(void *context, const Wake *given, Error *error) {
    const Part *part = context;
    Stage *stage = part->stage;
    const ActorSpec *spec = part->spec;
    Actor *actor = part->actor;
    Wake wake = *given;
    int64_t slot = slot_at(&stage->scenario->timing, wake.now_ns);
    bool is_sender = strcmp(spec->name, "auv") == 0;
    if (is_sender && wake.n_readings && slot > 0)
        stage->slots[slot - 1].outcome = wake.readings[0]->busy ? OUTCOME_SILENT : OUTCOME_FAILED;
    if (is_sender)
        inform(stage, slot, &wake);

    const Plan *plan = actor_answer(actor, &wake, error);
    if (!plan)
        return NULL;
    note_emissions(stage, spec->role, plan);
    if (is_sender) {
        note_sender(stage, slot, &wake, plan);
        stage->shortlist = dodge_shortlist(stage->twin, slot, actor->setup->node->gains);
    }
    return plan;
}

static inline Scenario *stage_scenario(const Cast *cast) {
    char *policy = text_format("nodes.auv.policy=%s", cast->policy);
    const char *settings[] = {policy, cast->setting};
    Error error;
    Scenario *scenario = scenario_load(
        cast->scenario, &(ScenarioOptions){{settings, cast->setting ? 2 : 1}, &catalogue}, &error);
    free(policy);
    if (!scenario)
        exit(error_report(&error));
    scenario_reseed(scenario, (Seed){{cast->seed}}, &(Error){0});
    return scenario;
}

// The sender's throughput.
static inline double stage_play(const Cast *cast) {
    Scenario *scenario = stage_scenario(cast);
    const Timing *timing = &scenario->timing;
    SlotTruth *slots = NEW_ARRAY(SlotTruth, timing->warmup + timing->slots + 2);
    Stage stage = {cast, scenario, slots + timing->warmup,
                   random_from_number(cast->seed, "stage", 0),
                   .twin = dodge_create(STAGE_CHANNELS)};
    current_stage = &stage;
    Error error;
    Sim *sim = sim_create(scenario, &(RunOptions){.quiet = true}, &error);
    Part *parts = NEW_ARRAY(Part, scenario->actors.count);
    for (size_t i = 0; i < scenario->actors.count; i++) {
        const ActorSpec *spec = &scenario->actors.items[i];
        parts[i] = (Part){&stage, spec, actor_create(behaviour_for(cast, spec->role))};
        sim_take_over(sim, i, (Player){&parts[i], stage_answer});
    }
    json_t *summary;
    if (!sim_finish(sim, sim_play(sim, &error), &summary, &error))
        exit(error_report(&error));
    double throughput = json_number_value(metric_at(summary, "nodes.auv.throughput"));

    json_decref(summary);
    for (size_t i = 0; i < scenario->actors.count; i++)
        actor_destroy(parts[i].actor);
    free(parts);
    dodge_destroy(stage.twin);
    free(slots);
    scenario_destroy(scenario);
    current_stage = NULL;
    return throughput;
}

// Its mean over seeds 1, 2, ...
static inline double stage_mean(Cast cast, int seeds) {
    double sum = 0;
    for (cast.seed = 1; cast.seed <= seeds; cast.seed++)
        sum += stage_play(&cast);
    return sum / seeds;
}
