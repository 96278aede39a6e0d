#include "channel-emu/server/hub.h"

#include "channel-emu/server/roster.h"
#include "lib/core/clock.h"

#include <fcntl.h>
#include <unistd.h>

static const int64_t chore_period_ns = 20 * MILLISECOND_NS, reminder_period_ns = 15 * SECOND_NS;

typedef struct {
    Run *run;
    Gate *gate;
    Roster roster;
    FILE *exit_notices;
    int64_t chores_wall_ns, woken_wall_ns;
} Hub;

static bool read_exit_notices(Hub *hub, Error *error) {
    char line[256];
    while (hub->exit_notices && fgets(line, sizeof line, hub->exit_notices)) {
        char *cause = line;
        int actor = scenario_find(hub->run->scenario, strsep(&cause, " "));
        if (actor >= 0 && cause && !roster_lose(&hub->roster, actor, strsep(&cause, "\n"), error))
            return false;
    }
    if (hub->exit_notices)
        clearerr(hub->exit_notices);
    return true;
}

static bool do_chores(Hub *hub, int64_t now_ns, Error *error) {
    bool stalled = now_ns - hub->chores_wall_ns > SECOND_NS;
    if (stalled)
        roster_forgive(&hub->roster, now_ns - hub->chores_wall_ns);
    hub->chores_wall_ns = now_ns;
    gate_patrol(hub->gate);
    // A run that is behind, or has nobody to wake, would otherwise never get to its letters.
    Letter letter;
    for (size_t i = 0; i < hub->run->scenario->actors.count && gate_receive(hub->gate, 0, &letter);
         i++)
        if (!roster_read(&hub->roster, &letter, error))
            return false;
    return run_tend(hub->run, error) && read_exit_notices(hub, error) &&
           roster_check_deadlines(&hub->roster, error);
}

// Handles at most one letter, waiting for it no later than `until_ns`.
static bool pump(Hub *hub, int64_t until_ns, Error *error) {
    int64_t now_ns = wall_clock_ns();
    if (now_ns >= hub->chores_wall_ns + chore_period_ns)
        return do_chores(hub, now_ns, error);
    Letter letter;
    return !gate_receive(hub->gate, earlier(until_ns, hub->chores_wall_ns + chore_period_ns),
                         &letter) ||
           roster_read(&hub->roster, &letter, error);
}

static void remind(const Hub *hub) {
    enum { MOST_NAMED = 8 };
    size_t named = 0;
    for (size_t i = 0; i < hub->run->scenario->actors.count && named < MOST_NAMED; i++)
        if (hub->roster.peers[i].state == PEER_EXPECTED)
            fprintf(stderr, "%s%s", named++ ? ", " : "Waiting for ",
                    hub->run->scenario->actors.items[i].name);
    fputs(hub->roster.expected > named ? " and others to join.\n" : " to join.\n", stderr);
}

static bool gather(Hub *hub, Error *error) {
    const Scenario *scenario = hub->run->scenario;
    int64_t give_up_ns = wall_clock_ns() + to_ns(scenario->join_deadline_s);
    int64_t reminder_ns = wall_clock_ns() + reminder_period_ns / 3;
    while (hub->roster.expected && wall_clock_ns() < give_up_ns) {
        if (wall_clock_ns() >= reminder_ns) {
            remind(hub);
            reminder_ns += reminder_period_ns;
        }
        if (!pump(hub, give_up_ns, error))
            return false;
    }
    char cause[100];
    snprintf(cause, sizeof cause, "did not join within %g s", scenario->join_deadline_s);
    for (unsigned i = 0; i < scenario->actors.count; i++)
        if (hub->roster.peers[i].state == PEER_EXPECTED &&
            !roster_lose(&hub->roster, i, cause, error))
            return false;
    return true;
}

// The wall time from which the next event may happen; 0 if it need not wait.
static int64_t next_due_ns(Hub *hub) {
    if (hub->roster.holding)
        return NEVER_NS;
    int64_t due_ns = pacer_wall_ns(&hub->run->pacer, emulator_next_ns(hub->run->emulator));
    return hub->roster.awaited ? later(due_ns, hub->woken_wall_ns + PATIENCE_NS) : due_ns;
}

static bool play(Hub *hub, Error *error) {
    Emulator *emulator = hub->run->emulator;
    while (emulator_next_ns(emulator) != NEVER_NS) {
        int64_t due_ns = next_due_ns(hub), now_ns = wall_clock_ns();
        if (due_ns > now_ns || now_ns >= hub->chores_wall_ns + chore_period_ns) {
            if (!pump(hub, due_ns, error))
                return false;
            continue;
        }
        ActorIndices due =
            emulator_advance(emulator, due_ns ? emulator_next_ns(emulator)
                                              : pacer_unpaced_until_ns(&hub->run->pacer));
        EACH (actor, due) {
            roster_wake(&hub->roster, *actor);
            if (!hub->roster.peers[*actor].holds_clock)
                hub->woken_wall_ns = hub->roster.peers[*actor].woken_wall_ns;
        }
    }
    return true;
}

bool hub_drive(Run *run, Gate *gate, int exit_notices, Error *error) {
    Hub hub = {run, gate, roster_create(run, gate), .chores_wall_ns = wall_clock_ns()};
    if (exit_notices >= 0) {
        fcntl(exit_notices, F_SETFL, O_NONBLOCK);
        hub.exit_notices = fdopen(exit_notices, "r");
    }
    bool played = gather(&hub, error) && play(&hub, error);
    bool as_planned = played || run_was_meant_to_stop(run);
    roster_dismiss(&hub.roster, as_planned ? NULL : error->text);
    roster_release(&hub.roster);
    if (hub.exit_notices)
        fclose(hub.exit_notices);
    return played;
}
