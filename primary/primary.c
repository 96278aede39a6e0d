#include "primary/primary.h"

#include "lib/core/clock.h"
#include "lib/learning/hmm.h"

// It reacts to nothing, so it plans this far ahead in one answer.
enum { SLOTS_A_PLAN = 256 };

typedef struct {
    Actor *actor;
    int64_t planned_until_slot;
    unsigned cancelled_plans;
    bool started, busy;
    bool planned_busy[SLOTS_A_PLAN]; // in the latest slots that it planned
} Primary;

static void *create(Actor *actor, Error *error) {
    (void)error;
    Primary *primary = NEW(Primary);
    *primary = (Primary){actor, INT64_MIN};
    return primary;
}

static bool next_slot_is_busy(Primary *primary) {
    const PrimarySetup *chain = primary->actor->setup->primary;
    double idle_chance = !primary->started ? idle_share(chain->busy_to_idle, chain->idle_to_busy)
                         : primary->busy   ? chain->busy_to_idle
                                           : 1 - chain->idle_to_busy;
    primary->started = true;
    return primary->busy = !random_chance(&primary->actor->random, idle_chance);
}

static bool *busy_in(Primary *primary, int64_t slot) {
    return &primary->planned_busy[(uint64_t)slot % SLOTS_A_PLAN];
}

// The chain goes on from the last slot that was played.
static void drop_plan(Primary *primary, int64_t from_slot) {
    if (from_slot >= primary->planned_until_slot)
        return;
    primary->planned_until_slot = from_slot;
    primary->busy = *busy_in(primary, from_slot - 1);
}

static bool wake(void *state, const Wake *wake, Error *error) {
    (void)error;
    Primary *primary = state;
    Actor *actor = primary->actor;
    const Timing *timing = actor->setup->timing;
    const PrimarySetup *chain = actor->setup->primary;
    if (chain->cancelled_plans != primary->cancelled_plans)
        drop_plan(primary, slot_from(timing, wake->now_ns));
    primary->cancelled_plans = chain->cancelled_plans;
    int64_t first = later(primary->planned_until_slot, slot_from(timing, wake->now_ns));
    int64_t until = earlier(first + SLOTS_A_PLAN, chain->until_slot);

    Transmit *burst = NULL;
    for (int64_t slot = first; slot < until; slot++) {
        *busy_in(primary, slot) = next_slot_is_busy(primary);
        if (!primary->busy)
            burst = NULL;
        else if (burst)
            burst->duration_ns += timing->slot_ns;
        else
            burst = actor_transmit(actor, channel_span(actor->setup->band, chain->channel),
                                   WAVEFORM__QPSK, slot_start_ns(timing, slot), timing->slot_ns);
    }
    primary->planned_until_slot = later(first, until);
    if (until < chain->until_slot)
        actor->plan.wake_ns = slot_start_ns(timing, until);
    return true;
}

const Behaviour primary_behaviour = {ROLE__PRIMARY, create, wake, free};
