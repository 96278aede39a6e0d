// Every actor in this one process: the same behaviours, handed their messages directly.
#include "cli/launch/launch.h"

#include "jammer/jammer.h"
#include "lib/core/interrupt.h"
#include "node/node.h"
#include "primary/primary.h"
#include "sniffer/sniffer.h"

enum { WAKES_BETWEEN_CHORES = 2048 };

static const Behaviour *const behaviours[] = {
    [ROLE__PRIMARY] = &primary_behaviour,
    [ROLE__NODE] = &node_behaviour,
    [ROLE__JAMMER] = &jammer_behaviour,
    [ROLE__SNIFFER] = &sniffer_behaviour,
};

static bool exchange(Run *run, Actor *actor, unsigned index, Error *error) {
    const Plan *plan = actor_answer(actor, emulator_wake(run->emulator, index), error);
    if (plan && emulator_answer(run->emulator, index, plan, error))
        return true;
    error_prefix(error, "%s", run->scenario->actors.items[index].name);
    return false;
}

// Sleeps until the next event is due, and gives the virtual time that the run may advance to.
static int64_t pace(Run *run) {
    int64_t next_ns = emulator_next_ns(run->emulator);
    int64_t due_ns = pacer_wall_ns(&run->pacer, next_ns);
    if (!due_ns)
        return pacer_unpaced_until_ns(&run->pacer);
    struct timespec due = {due_ns / SECOND_NS, due_ns % SECOND_NS};
    bool interrupted = clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) != 0;
    return interrupted ? 0 : next_ns;
}

static bool play(Run *run, Actor **actors, Error *error) {
    bool paced = run->pacer.speed > 0;
    for (size_t work = 0; emulator_next_ns(run->emulator) != NEVER_NS;) {
        ActorIndices due = emulator_advance(run->emulator, paced ? pace(run) : NEVER_NS);
        EACH (index, due) {
            if (paced)
                pacer_note_wakeup(&run->pacer, emulator_now_ns(run->emulator));
            if (!exchange(run, actors[*index], *index, error))
                return false;
        }
        work += 1 + due.count;
        if (paced || work >= WAKES_BETWEEN_CHORES || interrupt_signal()) {
            work = 0;
            if (!run_tend(run, error))
                return false;
        }
    }
    return true;
}

bool play_inline(Run *run, Error *error) {
    size_t count = run->scenario->actors.count;
    Actor **actors = NEW_ARRAY(Actor *, count);
    for (size_t i = 0; i < count; i++)
        actors[i] = actor_create(behaviours[run->scenario->actors.items[i].role]);
    bool played = play(run, actors, error);
    for (size_t i = 0; i < count; i++)
        actor_destroy(actors[i]);
    free(actors);
    return played;
}

bool launch_inline(const Scenario *scenario, const Launch *how, json_t **summary, Error *error) {
    Run *run = run_start(scenario, &how->run, error);
    return run && run_finish(run, play_inline(run, error), summary, error);
}
