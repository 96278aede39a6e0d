#include "channel-emu/server/server.h"

#include "channel-emu/server/peers.h"
#include "channel-emu/server/runners.h"
#include "lib/core/clock.h"
#include "lib/core/interrupt.h"
#include "lib/core/json.h"
#include "lib/phy/grid.h"

#include <fcntl.h>
#include <unistd.h>

static const int64_t housekeeping_period_ns = 20 * MILLISECOND_NS,
                     reminder_period_ns = 15 * SECOND_NS;

struct Server {
    Run *run;
    ServerSocket *socket;
    Peers peers;
    Runners runners;
    FILE *exit_notices;
    int64_t housekept_wall_ns, woken_wall_ns;
    bool playing, programs_done, over;
};

// ---- How programs end a run, and how a run ends its programs ----

static unsigned played_by(const Runners *runners, const Runner *runner) {
    return scenario_find(runners->run->scenario, runner->program->plays);
}

// NULL until it has ended.
static const json_t *outcome_of(const Runners *runners, const Runner *runner) {
    return json_object_get(runners->run->outcomes, runner->program->name);
}

// Those that lead have ended or, if none leads, those that play have left in good order.
static bool programs_are_done(const Runners *runners, const Peers *peers) {
    bool led = any_program_leads(runners->run->scenario->programs), any = false;
    EACH (runner, *runners) {
        if (runner->program->background || (led && runner->program->plays))
            continue;
        const json_t *outcome = outcome_of(runners, runner);
        if (!outcome || (!led && (json_is_true(json_object_get(outcome, "failed")) ||
                                  !peers->items[played_by(runners, runner)].turn)))
            return false;
        any = true;
    }
    return any;
}

// Loses the actors whose programs have ended. False if that fails the run.
static bool programs_lose_actors(const Runners *runners, Peers *peers, Error *error) {
    EACH (runner, *runners) {
        const json_t *outcome = outcome_of(runners, runner);
        if (!runner->program->plays || !outcome)
            continue;
        char *cause = text_format("lost its program `%s`, which %s", runner->program->name,
                                  text_at(outcome, "ending"));
        bool goes_on = peers_lose(peers, played_by(runners, runner), cause, error);
        free(cause);
        if (!goes_on)
            return false;
    }
    return true;
}

// Dismisses the actors that programs play, with `failure`, and stops the other programs.
static void programs_ask_to_end(Runners *runners, Peers *peers, bool complete,
                                const char *failure) {
    const char *overrun = complete ? "was still running when the slots ran out"
                                   : "was still running when the run ended early";
    EACH (runner, *runners) {
        const ProgramSpec *program = runner->program;
        if (program->plays && peers->items[played_by(runners, runner)].state == PEER_JOINED)
            peers_dismiss(peers, played_by(runners, runner), failure);
        else
            runner_stop(runners, runner, program_leads(program) ? overrun : NULL);
    }
}

// ---- Messages and housekeeping ----

static bool read_message(Server *server, const Received *received, Error *error) {
    size_t actors = server->run->scenario->actors.count;
    if (received->actor >= actors)
        runner_read(&server->runners, &server->runners.items[received->actor - actors], received);
    else if (server->over)
        peers_hold(&server->peers, received);
    else
        return peers_read(&server->peers, received, error);
    return true;
}

static bool note_exit(Server *server, const char *name, const char *cause, Error *error) {
    const Scenario *scenario = server->run->scenario;
    const ProgramSpec *program = program_named(scenario->programs, name);
    if (program)
        return runner_lose(&server->runners,
                           &server->runners.items[program - scenario->programs.items], cause,
                           error);
    int actor = scenario_find(scenario, name);
    return actor < 0 || server->over || peers_lose(&server->peers, actor, cause, error);
}

static bool read_exit_notices(Server *server, Error *error) {
    char line[256];
    while (server->exit_notices && fgets(line, sizeof line, server->exit_notices)) {
        char *cause = line;
        const char *name = strsep(&cause, " ");
        if (cause && !note_exit(server, name, strsep(&cause, "\n"), error))
            return false;
    }
    if (server->exit_notices)
        clearerr(server->exit_notices);
    return true;
}

// An actor opens its ports before its first answer, and all are woken by the start of slot 0.
static bool ports_are_ready(const Server *server) {
    return server->playing && !server->peers.holding &&
           emulator_next_ns(server->run->emulator) >
               slot_start_ns(&server->run->scenario->timing, 0);
}

static bool tend_programs(Server *server, Error *error) {
    runners_start(&server->runners, ports_are_ready(server));
    server->programs_done = programs_are_done(&server->runners, &server->peers);
    return server->programs_done || programs_lose_actors(&server->runners, &server->peers, error);
}

static bool housekeep(Server *server, int64_t now_ns, Error *error) {
    bool stalled = now_ns - server->housekept_wall_ns > SECOND_NS;
    if (stalled) {
        peers_forgive(&server->peers, now_ns - server->housekept_wall_ns);
        runners_forgive(&server->runners, now_ns - server->housekept_wall_ns);
    }
    server->housekept_wall_ns = now_ns;
    socket_tend(server->socket);
    // A run that is behind, or has nobody to wake, would otherwise never get to its messages.
    Received received;
    size_t senders = server->run->scenario->actors.count + server->runners.count;
    for (size_t i = 0; i < senders && socket_receive(server->socket, 0, &received); i++)
        if (!read_message(server, &received, error))
            return false;
    return (server->over || run_tend(server->run, error)) && read_exit_notices(server, error) &&
           runners_check_deadlines(&server->runners, error) &&
           (server->over ||
            (tend_programs(server, error) && peers_check_deadlines(&server->peers, error)));
}

// Handles at most one message, waiting for it no later than `until_ns`.
static bool pump(Server *server, int64_t until_ns, Error *error) {
    int64_t now_ns = wall_clock_ns();
    if (now_ns >= server->housekept_wall_ns + housekeeping_period_ns)
        return housekeep(server, now_ns, error);
    Received received;
    return !socket_receive(server->socket,
                           earlier(until_ns, server->housekept_wall_ns + housekeeping_period_ns),
                           &received) ||
           read_message(server, &received, error);
}

// ---- A run, from joining to leaving ----

static void remind(const Server *server) {
    enum { MOST_NAMED = 8 };
    size_t named = 0;
    for (size_t i = 0; i < server->run->scenario->actors.count && named < MOST_NAMED; i++)
        if (server->peers.items[i].state == PEER_EXPECTED)
            fprintf(stderr, "%s%s", named++ ? ", " : "Waiting for ",
                    server->run->scenario->actors.items[i].name);
    EACH (runner, server->runners)
        if (runner->state == RUNNER_EXPECTED)
            fprintf(stderr, "%s%s", named++ ? ", " : "Waiting for ", runner->program->name);
    fputs(server->peers.expected > MOST_NAMED ? " and others to join.\n" : " to join.\n", stderr);
}

bool server_gather(Server *server, Error *error) {
    const Scenario *scenario = server->run->scenario;
    int64_t give_up_ns = wall_clock_ns() + to_ns(scenario->join_deadline_s);
    int64_t reminder_ns = wall_clock_ns() + reminder_period_ns / 3;
    while ((server->peers.expected || runners_any(&server->runners, RUNNER_EXPECTED)) &&
           wall_clock_ns() < give_up_ns) {
        if (wall_clock_ns() >= reminder_ns) {
            remind(server);
            reminder_ns += reminder_period_ns;
        }
        if (!pump(server, give_up_ns, error))
            return false;
    }
    char cause[100];
    snprintf(cause, sizeof cause, "did not join within %g s", scenario->join_deadline_s);
    EACH (runner, server->runners)
        if (runner->state == RUNNER_EXPECTED)
            return runner_lose(&server->runners, runner, cause, error);
    for (unsigned i = 0; i < scenario->actors.count; i++)
        if (server->peers.items[i].state == PEER_EXPECTED &&
            !peers_lose(&server->peers, i, cause, error))
            return false;
    return true;
}

// The wall time from which the next event may happen; 0 if it need not wait.
static int64_t next_due_ns(Server *server) {
    if (server->peers.holding)
        return NEVER_NS;
    int64_t due_ns = pacer_wall_ns(&server->run->pacer, emulator_next_ns(server->run->emulator));
    return server->peers.awaited ? later(due_ns, server->woken_wall_ns + PATIENCE_NS) : due_ns;
}

static bool play(Server *server, Error *error) {
    Emulator *emulator = server->run->emulator;
    server->playing = true;
    while (emulator_next_ns(emulator) != NEVER_NS && !server->programs_done) {
        if (interrupt_signal() && !run_tend(server->run, error))
            return false;
        int64_t due_ns = next_due_ns(server), now_ns = wall_clock_ns();
        if (due_ns > now_ns || now_ns >= server->housekept_wall_ns + housekeeping_period_ns) {
            if (!pump(server, due_ns, error))
                return false;
            continue;
        }
        ActorIndices due =
            emulator_advance(emulator, due_ns ? emulator_next_ns(emulator)
                                              : pacer_unpaced_until_ns(&server->run->pacer));
        EACH (actor, due) {
            peers_wake(&server->peers, *actor);
            if (!server->peers.items[*actor].holds_clock)
                server->woken_wall_ns = server->peers.items[*actor].woken_wall_ns;
        }
    }
    if (server->programs_done)
        peers_catch_up(&server->peers, wall_clock_ns());
    return true;
}

// The other actors stay meanwhile, since Compose may end a topology once any container exits.
static bool end_programs(Server *server, bool played, const char *failure, Error *error) {
    server->over = true;
    programs_ask_to_end(&server->runners, &server->peers, played, failure);
    int64_t leave_by_ns = wall_clock_ns() + (played ? to_ns(server->run->scenario->deadline_s) : 0);
    bool none_lost = true;
    while (runners_any(&server->runners, RUNNER_STARTING) ||
           runners_any(&server->runners, RUNNER_RUNNING)) {
        if (wall_clock_ns() >= leave_by_ns)
            EACH (runner, server->runners)
                runner_stop(&server->runners, runner,
                            played ? "was still running past the deadline after the run's end"
                                   : NULL);
        none_lost &= pump(server, NEVER_NS, error);
    }
    return none_lost;
}

static Server *open_server(Run *run, ServerSocket *socket) {
    Server server = {run, socket, peers_create(run, socket), runners_create(run, socket),
                     .housekept_wall_ns = wall_clock_ns()};
    return duplicate(&server, sizeof server);
}

Server *server_open_for_externals(Run *run, ServerSocket *socket) {
    Server *server = open_server(run, socket);
    for (size_t i = 0; i < run->scenario->actors.count; i++) {
        bool is_external = run->scenario->actors.items[i].external;
        server->peers.items[i].state = is_external ? PEER_EXPECTED : PEER_DISMISSED;
        server->peers.expected -= !is_external;
    }
    EACH (runner, server->runners)
        runner->state = runner->program->plays ? RUNNER_EXPECTED : RUNNER_ENDED;
    return server;
}

bool server_exchange(Server *server, unsigned actor, Error *error) {
    if (server->peers.items[actor].state == PEER_JOINED) // or it was lost since it came due
        peers_wake(&server->peers, actor);
    while (server->peers.holding)
        if (!pump(server, NEVER_NS, error))
            return false;
    return true;
}

bool server_tend(Server *server, Error *error) {
    return housekeep(server, wall_clock_ns(), error);
}

bool server_close(Server *server, bool played, Error *error) {
    const char *failure = played || run_was_meant_to_stop(server->run) ? NULL : error->text;
    played &= end_programs(server, played, failure, played ? error : &(Error){0});
    for (unsigned i = 0; i < server->run->scenario->actors.count; i++)
        peers_dismiss(&server->peers, i, failure);
    runners_dismiss(&server->runners);
    peers_release(&server->peers);
    if (server->exit_notices)
        fclose(server->exit_notices);
    free(server);
    return played;
}

static bool drive(Run *run, ServerSocket *socket, int exit_notices, Error *error) {
    Server *server = open_server(run, socket);
    if (exit_notices >= 0) {
        fcntl(exit_notices, F_SETFL, O_NONBLOCK);
        server->exit_notices = fdopen(exit_notices, "r");
    }
    return server_close(server, server_gather(server, error) && play(server, error), error);
}

ServerSocket *server_listen(const Scenario *scenario, const Service *service, Error *error) {
    ChannelKey key;
    if (!channel_key_read(service->key, &key, error))
        return NULL;
    ServerSocket *socket =
        socket_open(service->endpoint ?: "tcp://127.0.0.1:*", scenario, &key, error);
    json_decref(key.actors);
    return socket;
}

bool serve(const Scenario *scenario, const Service *service, json_t **summary, Error *error) {
    *summary = NULL;
    ServerSocket *socket = server_listen(scenario, service, error);
    if (!socket)
        return false;
    RunOptions options = service->run;
    if (!options.speed && any_program_leads(scenario->programs))
        options.speed = 1; // it lives by the wall clock
    Run *run = run_start(scenario, &options, error);
    if (run) {
        printf(LISTENING_PREFIX "%s\n", socket_endpoint(socket));
        fflush(stdout);
    }
    bool played = run && drive(run, socket, service->exit_notices, error);
    socket_close(socket); // first, so that no caller holds a descriptor that the results need
    return run && run_finish(run, played, summary, error);
}
