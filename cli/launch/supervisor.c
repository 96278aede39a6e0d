#include "cli/launch/supervisor.h"

#include "channel-emu/server/server.h"
#include "cli/launch/children.h"
#include "cli/launch/invitations.h"
#include "lib/core/clock.h"
#include "lib/core/interrupt.h"
#include "lib/core/json.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// How long the emulator gets to save its results once it has cause to stop.
static const int64_t wind_down_ns = 30 * SECOND_NS;
// The emulator must have time to save its results, and a runner to stop its program.
static const int64_t grace_ns = 10 * SECOND_NS;

typedef struct {
    const Scenario *scenario;
    const Orders *orders;
    pid_t channel, *actors, *runners;
    int channel_status;
    int exit_notices, output; // the emulator's standard input and output
    int errors;               // its standard error, while that is relayed; or -1
    LIST(char) said;          // all of that output
    int64_t give_up_ns;
} Supervisor;

static bool start_channel(Supervisor *supervisor, Error *error) {
    const Orders *orders = supervisor->orders;
    int input[2] = {-1, -1}, output[2] = {-1, -1}, errors[2] = {-1, -1};
    // The input is a socket, since that can be written to with no risk of SIGPIPE.
    bool started =
        ((socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) == 0 &&
          pipe2(output, O_CLOEXEC) == 0 &&
          (!orders->relay_errors || pipe2(errors, O_CLOEXEC) == 0)) ||
         FAIL(error, STATUS_FAILED, "cannot make a pipe")) &&
        child_start(orders->channel, input[0], output[1], errors[1], &supervisor->channel, error);
    close(input[0]);
    close(output[1]);
    close(errors[1]);
    supervisor->exit_notices = input[1];
    supervisor->output = output[0];
    supervisor->errors = errors[0];
    return started;
}

static bool start_actors(Supervisor *supervisor, const char *endpoint, Error *error) {
    const Orders *orders = supervisor->orders;
    Arena arena = {0};
    bool started = !orders->prepare || orders->prepare(orders, error);
    for (size_t i = 0; started && i < supervisor->scenario->actors.count; i++) {
        const ActorSpec *actor = &supervisor->scenario->actors.items[i];
        started = actor->external || child_start(orders->actor(orders, actor, endpoint, &arena), -1,
                                                 -1, -1, &supervisor->actors[i], error);
    }
    for (size_t i = 0; started && i < supervisor->scenario->programs.count; i++) {
        const ProgramSpec *program = &supervisor->scenario->programs.items[i];
        started = child_start(orders->runner(orders, program, endpoint, &arena), -1, -1, -1,
                              &supervisor->runners[i], error);
    }
    arena_release(&arena);
    print_invitations(supervisor->scenario, orders->endpoint ?: endpoint, orders->key_folder,
                      orders->invites_as_json);
    return started;
}

// Closes the pipe at its end, and makes it -1.
static size_t read_pipe(int *pipe, char *bytes, size_t most) {
    ssize_t size = read(*pipe, bytes, most);
    if (size == 0) {
        close(*pipe);
        *pipe = -1;
    }
    return later(size, 0);
}

// Waits a moment for more of the emulator's output. False once it has closed it.
static bool listen_to_channel(Supervisor *supervisor) {
    char bytes[1 << 16];
    struct pollfd pipes[] = {{supervisor->output, POLLIN}, {supervisor->errors, POLLIN}};
    poll(pipes, COUNT(pipes), 20);
    size_t size = pipes[0].revents ? read_pipe(&supervisor->output, bytes, sizeof bytes) : 0;
    for (size_t i = 0; i < size; i++)
        *APPEND(supervisor->said) = bytes[i];
    if (pipes[1].revents)
        fwrite(bytes, 1, read_pipe(&supervisor->errors, bytes, sizeof bytes), stderr);
    return supervisor->output >= 0 || supervisor->errors >= 0;
}

static void expect_end(Supervisor *supervisor, int64_t within_ns) {
    supervisor->give_up_ns = earlier(supervisor->give_up_ns, wall_clock_ns() + within_ns);
}

static void send_exit_notice(const Supervisor *supervisor, const char *name, int wait_status) {
    char *fate = child_fate(wait_status);
    char *notice = text_format("%s %s\n", name, fate);
    send(supervisor->exit_notices, notice, strlen(notice), MSG_DONTWAIT | MSG_NOSIGNAL);
    free(notice);
    free(fate);
}

// The emulator decides what an actor's death means, so it is told of each.
static void note_deaths(Supervisor *supervisor) {
    int status;
    for (pid_t child; (child = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED)) > 0;) {
        if (child == supervisor->channel && WIFSTOPPED(status))
            expect_end(supervisor, to_ns(supervisor->scenario->deadline_s));
        if (child == supervisor->channel && WIFCONTINUED(status))
            supervisor->give_up_ns = NEVER_NS;
        if (WIFSTOPPED(status) || WIFCONTINUED(status))
            continue;
        if (child == supervisor->channel) {
            supervisor->channel = 0;
            supervisor->channel_status = status;
        }
        for (size_t i = 0; i < supervisor->scenario->actors.count; i++) {
            if (supervisor->actors[i] != child)
                continue;
            supervisor->actors[i] = 0;
            if (status)
                send_exit_notice(supervisor, supervisor->scenario->actors.items[i].name, status);
            if (status && supervisor->scenario->on_loss == ON_LOSS_FAIL)
                expect_end(supervisor, wind_down_ns);
        }
        for (size_t i = 0; i < supervisor->scenario->programs.count; i++) {
            if (supervisor->runners[i] != child)
                continue;
            supervisor->runners[i] = 0;
            if (status)
                send_exit_notice(supervisor, supervisor->scenario->programs.items[i].name, status);
        }
    }
}

static void pass_on_interrupt(Supervisor *supervisor) {
    const Orders *orders = supervisor->orders;
    if (!orders->interrupt || !orders->interrupt(orders, interrupt_signal()))
        kill(supervisor->channel, interrupt_signal());
    kill(supervisor->channel, SIGCONT);
    expect_end(supervisor, wind_down_ns);
}

static bool supervise(Supervisor *supervisor, Error *error) {
    bool started = false, interrupted = false;
    while (listen_to_channel(supervisor)) {
        char *line_end = started || !supervisor->said.count
                             ? NULL
                             : memchr(supervisor->said.items, '\n', supervisor->said.count);
        if (line_end) {
            *line_end = '\0';
            started = true;
            if (!start_actors(supervisor, supervisor->said.items + strlen(LISTENING_PREFIX), error))
                return false;
            size_t line_size = line_end + 1 - supervisor->said.items;
            DROP_FIRST(supervisor->said, line_size);
        }
        note_deaths(supervisor);
        if (interrupt_cause() && !interrupted && supervisor->channel) {
            interrupted = true;
            pass_on_interrupt(supervisor);
        }
        if (wall_clock_ns() > supervisor->give_up_ns)
            return FAIL(error, STATUS_FAILED, "the channel emulator does not respond");
    }
    while (supervisor->channel && waitpid(supervisor->channel, &supervisor->channel_status, 0) < 0)
        continue;
    supervisor->channel = 0;
    return true;
}

static bool conclude(const Supervisor *supervisor, json_t **summary, Error *error) {
    *summary = json_loadb(supervisor->said.items, supervisor->said.count, 0, NULL);
    int status = supervisor->channel_status;
    if (*summary && status == 0)
        return true;
    const char *cause = text_at(*summary, "stopped_by");
    if (cause)
        return FAIL(error, STATUS_FAILED, "%s", cause);
    if (interrupt_cause())
        return FAIL(error, STATUS_FAILED, "%s", interrupt_cause());
    char *fate = child_fate(status);
    bool bad_input = WIFEXITED(status) && WEXITSTATUS(status) == STATUS_BAD_INPUT;
    error_set(error, bad_input ? STATUS_BAD_INPUT : STATUS_FAILED,
              "the channel emulator, seajam-channel, %s", fate);
    free(fate);
    return false;
}

bool supervisor_run(const Scenario *scenario, const Orders *orders, json_t **summary,
                    Error *error) {
    Supervisor supervisor = {scenario, orders, .give_up_ns = NEVER_NS};
    supervisor.actors = NEW_ARRAY(pid_t, scenario->actors.count);
    supervisor.runners = NEW_ARRAY(pid_t, scenario->programs.count);
    // A runner that is killed outright leaves its program's children to this process.
    prctl(PR_SET_CHILD_SUBREAPER, scenario->programs.count > 0);
    Children earlier_children = children_list();
    bool done = start_channel(&supervisor, error) && supervise(&supervisor, error) &&
                conclude(&supervisor, summary, error);
    children_stop(&supervisor.channel, 1, grace_ns);
    children_stop(supervisor.runners, scenario->programs.count, grace_ns);
    children_stop(supervisor.actors, scenario->actors.count, SECOND_NS);
    children_kill_others(earlier_children);
    free(earlier_children.items);
    close(supervisor.exit_notices);
    close(supervisor.output);
    close(supervisor.errors);
    free(supervisor.actors);
    free(supervisor.runners);
    free(supervisor.said.items);
    return done;
}
