#include "sim/sim.h"

#include "jammer/jammer.h"
#include "lib/core/interrupt.h"
#include "node/node.h"
#include "primary/primary.h"
#include "sniffer/sniffer.h"

enum { WAKES_BETWEEN_CHORES = 2048 };

Actor *sim_shipped_actor(Role role) {
    static const Behaviour *const behaviours[ROLE_COUNT] = {
        [ROLE__PRIMARY] = &primary_behaviour,
        [ROLE__NODE] = &node_behaviour,
        [ROLE__JAMMER] = &jammer_behaviour,
        [ROLE__SNIFFER] = &sniffer_behaviour,
    };
    return behaviours[role] ? actor_create(behaviours[role]) : NULL;
}

const Plan plan_to_follow = PLAN__INIT;

typedef struct {
    Actor *shipped;
    Player player;
} Seat;

struct Sim {
    Run *run;
    SLICE(Seat) seats;
    size_t wakes; // since the last chores
};

bool sim_can_play(const Scenario *scenario, Error *error) {
    EACH (program, scenario->programs)
        if (program->plays)
            return BLAME(program->source, error,
                         "an inline run starts no program, so it cannot play `%s`; to use the "
                         "shipped one, add --set programs=null",
                         program->plays);
    return !scenario_needs_real_time(scenario) ||
           FAIL(error, STATUS_BAD_INPUT, "%s: modems, UDP ports and `tun` cannot run inline",
                scenario->origin);
}

static const Plan *answer_as_shipped(void *actor, const Wake *wake, Error *error) {
    return actor_answer(actor, wake, error);
}

Sim *sim_create(const Scenario *scenario, const RunOptions *options, Error *error) {
    Run *run = sim_can_play(scenario, error) ? run_start(scenario, options, error) : NULL;
    if (!run)
        return NULL;
    Sim *sim = NEW(Sim);
    *sim = (Sim){run, {NEW_ARRAY(Seat, scenario->actors.count), scenario->actors.count}};
    for (size_t i = 0; i < sim->seats.count; i++) {
        Actor *actor = sim_shipped_actor(scenario->actors.items[i].role);
        sim->seats.items[i] = (Seat){actor, {actor, answer_as_shipped}};
    }
    return sim;
}

void sim_observe(Sim *sim, Observer observer) {
    emulator_observe(sim->run->emulator, observer);
}

void sim_take_over(Sim *sim, unsigned actor, Player player) {
    sim->seats.items[actor].player = player;
}

Emulator *sim_emulator(const Sim *sim) {
    return sim->run->emulator;
}

bool sim_is_over(const Sim *sim) {
    return emulator_next_ns(sim->run->emulator) == NEVER_NS;
}

bool sim_answer(Sim *sim, unsigned actor, const Plan *plan, Error *error) {
    if (plan && emulator_answer(sim->run->emulator, actor, plan, error))
        return true;
    error_prefix(error, "%s", sim->run->scenario->actors.items[actor].name);
    return false;
}

static bool exchange(Sim *sim, unsigned index, Error *error) {
    const Player *player = &sim->seats.items[index].player;
    const Plan *plan =
        player->answer(player->context, emulator_wake(sim->run->emulator, index), error);
    return plan == &plan_to_follow || sim_answer(sim, index, plan, error);
}

// Sleeps until the next event is due, and gives the virtual time that the run may advance to.
static int64_t pace(Run *run) {
    int64_t next_ns = emulator_next_ns(run->emulator);
    int64_t due_ns = pacer_wall_ns(&run->pacer, next_ns);
    if (!due_ns)
        return pacer_unpaced_until_ns(&run->pacer);
    return pacer_sleep_towards(due_ns) ? next_ns : 0;
}

bool sim_step(Sim *sim, Error *error) {
    Run *run = sim->run;
    bool paced = run->pacer.speed > 0;
    ActorIndices due = emulator_advance(run->emulator, paced ? pace(run) : NEVER_NS);
    EACH (index, due) {
        if (paced)
            pacer_note_wakeup(&run->pacer, emulator_now_ns(run->emulator));
        if (!exchange(sim, *index, error))
            return false;
    }
    sim->wakes += 1 + due.count;
    if (!paced && sim->wakes < WAKES_BETWEEN_CHORES && !interrupt_signal())
        return true;
    sim->wakes = 0;
    return run_tend(run, error);
}

bool sim_play(Sim *sim, Error *error) {
    while (!sim_is_over(sim))
        if (!sim_step(sim, error))
            return false;
    return true;
}

bool sim_finish(Sim *sim, bool went_well, json_t **summary, Error *error) {
    bool done = run_finish(sim->run, went_well, summary, error);
    EACH (seat, sim->seats)
        actor_destroy(seat->shipped);
    free(sim->seats.items);
    free(sim);
    return done;
}

bool sim_run(const Scenario *scenario, const RunOptions *options, json_t **summary, Error *error) {
    Sim *sim = sim_create(scenario, options, error);
    *summary = NULL;
    if (sim && !options->pcap)
        emulator_skip_encryption(sim->run->emulator);
    return sim && sim_finish(sim, sim_play(sim, error), summary, error);
}
