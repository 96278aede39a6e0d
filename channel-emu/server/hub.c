#include "channel-emu/server/hub.h"

#include "channel-emu/server/endings.h"
#include "lib/core/clock.h"
#include "lib/core/interrupt.h"
#include "lib/phy/grid.h"

#include <fcntl.h>
#include <unistd.h>

static const int64_t chore_period_ns = 20 * MILLISECOND_NS, reminder_period_ns = 15 * SECOND_NS;

typedef struct {
    Run *run;
    Gate *gate;
    Roster roster;
    Runners runners;
    FILE *exit_notices;
    int64_t chores_wall_ns, woken_wall_ns;
    bool playing, programs_done, over;
} Hub;

static bool read_letter(Hub *hub, const Letter *letter, Error *error) {
    size_t actors = hub->run->scenario->actors.count;
    if (letter->actor >= actors)
        runner_read(&hub->runners, &hub->runners.items[letter->actor - actors], letter);
    else if (hub->over)
        roster_hold(&hub->roster, letter);
    else
        return roster_read(&hub->roster, letter, error);
    return true;
}

static bool note_exit(Hub *hub, const char *name, const char *cause, Error *error) {
    const Scenario *scenario = hub->run->scenario;
    const ProgramSpec *program = program_named(scenario->programs, name);
    if (program)
        return runner_lose(&hub->runners, &hub->runners.items[program - scenario->programs.items],
                           cause, error);
    int actor = scenario_find(scenario, name);
    return actor < 0 || hub->over || roster_lose(&hub->roster, actor, cause, error);
}

static bool read_exit_notices(Hub *hub, Error *error) {
    char line[256];
    while (hub->exit_notices && fgets(line, sizeof line, hub->exit_notices)) {
        char *cause = line;
        const char *name = strsep(&cause, " ");
        if (cause && !note_exit(hub, name, strsep(&cause, "\n"), error))
            return false;
    }
    if (hub->exit_notices)
        clearerr(hub->exit_notices);
    return true;
}

// An actor opens its ports before its first answer, and all are woken by the start of slot 0.
static bool ports_are_ready(const Hub *hub) {
    return hub->playing && !hub->roster.holding &&
           emulator_next_ns(hub->run->emulator) > slot_start_ns(&hub->run->scenario->timing, 0);
}

static bool tend_programs(Hub *hub, Error *error) {
    runners_start(&hub->runners, ports_are_ready(hub));
    hub->programs_done = programs_are_done(&hub->runners, &hub->roster);
    return hub->programs_done || programs_lose_actors(&hub->runners, &hub->roster, error);
}

static bool do_chores(Hub *hub, int64_t now_ns, Error *error) {
    bool stalled = now_ns - hub->chores_wall_ns > SECOND_NS;
    if (stalled) {
        roster_forgive(&hub->roster, now_ns - hub->chores_wall_ns);
        runners_forgive(&hub->runners, now_ns - hub->chores_wall_ns);
    }
    hub->chores_wall_ns = now_ns;
    gate_patrol(hub->gate);
    // A run that is behind, or has nobody to wake, would otherwise never get to its letters.
    Letter letter;
    size_t senders = hub->run->scenario->actors.count + hub->runners.count;
    for (size_t i = 0; i < senders && gate_receive(hub->gate, 0, &letter); i++)
        if (!read_letter(hub, &letter, error))
            return false;
    return (hub->over || run_tend(hub->run, error)) && read_exit_notices(hub, error) &&
           runners_check_deadlines(&hub->runners, error) &&
           (hub->over ||
            (tend_programs(hub, error) && roster_check_deadlines(&hub->roster, error)));
}

// Handles at most one letter, waiting for it no later than `until_ns`.
static bool pump(Hub *hub, int64_t until_ns, Error *error) {
    int64_t now_ns = wall_clock_ns();
    if (now_ns >= hub->chores_wall_ns + chore_period_ns)
        return do_chores(hub, now_ns, error);
    Letter letter;
    return !gate_receive(hub->gate, earlier(until_ns, hub->chores_wall_ns + chore_period_ns),
                         &letter) ||
           read_letter(hub, &letter, error);
}

static void remind(const Hub *hub) {
    enum { MOST_NAMED = 8 };
    size_t named = 0;
    for (size_t i = 0; i < hub->run->scenario->actors.count && named < MOST_NAMED; i++)
        if (hub->roster.peers[i].state == PEER_EXPECTED)
            fprintf(stderr, "%s%s", named++ ? ", " : "Waiting for ",
                    hub->run->scenario->actors.items[i].name);
    EACH (runner, hub->runners)
        if (runner->state == RUNNER_EXPECTED)
            fprintf(stderr, "%s%s", named++ ? ", " : "Waiting for ", runner->program->name);
    fputs(hub->roster.expected > MOST_NAMED ? " and others to join.\n" : " to join.\n", stderr);
}

static bool gather(Hub *hub, Error *error) {
    const Scenario *scenario = hub->run->scenario;
    int64_t give_up_ns = wall_clock_ns() + to_ns(scenario->join_deadline_s);
    int64_t reminder_ns = wall_clock_ns() + reminder_period_ns / 3;
    while ((hub->roster.expected || runners_any(&hub->runners, RUNNER_EXPECTED)) &&
           wall_clock_ns() < give_up_ns) {
        if (wall_clock_ns() >= reminder_ns) {
            remind(hub);
            reminder_ns += reminder_period_ns;
        }
        if (!pump(hub, give_up_ns, error))
            return false;
    }
    char cause[100];
    snprintf(cause, sizeof cause, "did not join within %g s", scenario->join_deadline_s);
    EACH (runner, hub->runners)
        if (runner->state == RUNNER_EXPECTED)
            return runner_lose(&hub->runners, runner, cause, error);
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
    hub->playing = true;
    while (emulator_next_ns(emulator) != NEVER_NS && !hub->programs_done) {
        if (interrupt_signal() && !run_tend(hub->run, error))
            return false;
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
    if (hub->programs_done)
        roster_catch_up(&hub->roster, wall_clock_ns());
    return true;
}

// The other actors stay meanwhile, since Compose may end a topology once any container exits.
static bool end_programs(Hub *hub, bool played, const char *failure, Error *error) {
    hub->over = true;
    programs_ask_to_end(&hub->runners, &hub->roster, played, failure);
    int64_t leave_by_ns = wall_clock_ns() + (played ? to_ns(hub->run->scenario->deadline_s) : 0);
    bool none_lost = true;
    while (runners_any(&hub->runners, RUNNER_STARTING) ||
           runners_any(&hub->runners, RUNNER_RUNNING)) {
        if (wall_clock_ns() >= leave_by_ns)
            EACH (runner, hub->runners)
                runner_stop(&hub->runners, runner,
                            played ? "was still running past the deadline after the run's end"
                                   : NULL);
        none_lost &= pump(hub, NEVER_NS, error);
    }
    return none_lost;
}

bool hub_drive(Run *run, Gate *gate, int exit_notices, Error *error) {
    Hub hub = {run, gate, roster_create(run, gate), runners_create(run, gate),
               .chores_wall_ns = wall_clock_ns()};
    if (exit_notices >= 0) {
        fcntl(exit_notices, F_SETFL, O_NONBLOCK);
        hub.exit_notices = fdopen(exit_notices, "r");
    }
    bool played = gather(&hub, error) && play(&hub, error);
    const char *failure = played || run_was_meant_to_stop(run) ? NULL : error->text;
    played &= end_programs(&hub, played, failure, played ? error : &(Error){0});
    for (unsigned i = 0; i < run->scenario->actors.count; i++)
        roster_dismiss(&hub.roster, i, failure);
    runners_dismiss(&hub.runners);
    roster_release(&hub.roster);
    if (hub.exit_notices)
        fclose(hub.exit_notices);
    return played;
}
