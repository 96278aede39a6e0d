#include "cli/lockstep/scheduler.h"

#include "cli/launch/children.h"
#include "cli/lockstep/executable.h"
#include "cli/lockstep/tasks.h"
#include "lib/core/interrupt.h"
#include "lib/core/random.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

_Static_assert((int)SHARED_PROGRAM_LIMIT == (int)PROGRAM_LIMIT, "each program has a random stream");

// At each instant, for programs that are merely busy; and at the first, as they load.
enum { FREE_POLLS = 1000, FIRST_FREE_POLLS = 20000 };
static const int64_t look_period_ns = 5 * MILLISECOND_NS, end_look_period_ns = 100000,
                     most_blocked_ns = 3 * SECOND_NS, warning_ns = 5 * SECOND_NS;
static const double most_computing_s = 60; // unless it has a `timeout`

bool scheduler_check(const Scenario *scenario, Error *error) {
    char *library = sibling_library(LOCKSTEP_LIBRARY);
    bool usable = library && !strpbrk(library, " :");
    free(library);
    if (!usable)
        return FAIL(error, STATUS_BAD_INPUT,
                    "lock-step needs " LOCKSTEP_LIBRARY
                    " beside seajam or in ../lib/seajam, on a path with no space or colon");
    EACH (program, scenario->programs) {
        const char *name = *program->command.items;
        char *path = *name != '/' && strchr(name, '/') ? text_format("%s/%s", program->folder, name)
                                                       : text_format("%s", name);
        const char *obstacle = program->plays ? NULL : executable_obstacle(path);
        free(path);
        if (obstacle)
            return BLAME(program->source, error,
                         "`%s` %s, so it cannot run in lock-step; run it in real time", name,
                         obstacle);
    }
    return true;
}

bool scheduler_open(Scheduler *scheduler, const Scenario *scenario, Error *error) {
    int memory = memfd_create("lockstep", MFD_CLOEXEC);
    Shared *shared = ftruncate(memory, sizeof *shared) == 0
                         ? mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0)
                         : MAP_FAILED;
    if (shared == MAP_FAILED) {
        error_set(error, STATUS_FAILED, "cannot share memory: %s", strerror(errno));
        close(memory);
        return false;
    }
    *scheduler = (Scheduler){scenario, shared, memory, sibling_library(LOCKSTEP_LIBRARY),
                             .instant_wall_ns = wall_clock_ns()};
    shared->scheduler = getpid();
    shared->date_ns = scenario->date_ns;
    shared->polls_left = FIRST_FREE_POLLS;
    for (size_t i = 0; i < scenario->programs.count; i++) {
        Random random = random_from_seed(scenario->seed, scenario->programs.items[i].name, 0);
        shared->random[i] = random_bits(&random);
    }
    return true;
}

void scheduler_close(Scheduler *scheduler) {
    for (size_t i = 0; i < scheduler->scenario->programs.count; i++)
        scheduler_signal(scheduler, i, SIGKILL);
    munmap(scheduler->shared, sizeof *scheduler->shared);
    close(scheduler->memory);
    free(scheduler->library);
}

static void put_first(const char *variable, const char *value) {
    const char *rest = getenv(variable);
    char *whole = text_format("%s%s%s", value, rest ? ":" : "", rest ?: "");
    setenv(variable, whole, true);
    free(whole);
}

// Addresses order some programs' sets, so they are not randomised, nor shifted by the length of the
// memory's path. AddressSanitizer would refuse to come second.
static void prepare_child(void *context) {
    const Scheduler *scheduler = context;
    personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
    put_first("LD_PRELOAD", scheduler->library);
    put_first("ASAN_OPTIONS", "verify_asan_link_order=0");
    char path[64];
    int length = snprintf(path, sizeof path, "%.32s/proc/%d/fd/%d",
                          "////////////////////////////////", getppid(), scheduler->memory);
    setenv(SHARED_VARIABLE, path + length - 32, true);
}

bool scheduler_start(Scheduler *scheduler, unsigned program, char *const *words, Process *process,
                     Error *error) {
    Thread *thread = shared_add_thread(scheduler->shared, program);
    if (!thread)
        return FAIL(error, STATUS_FAILED, "a run has at most %d threads", THREAD_LIMIT);
    snprintf(thread->executing, sizeof thread->executing, "%s", *words);
    ProcessStart start = {words, scheduler->scenario->programs.items[program].folder, prepare_child,
                          scheduler};
    bool started = process_start(process, &start, error);
    thread->pid = scheduler->leaders[program] = process->leader;
    thread->state = started ? THREAD_PARKED : THREAD_FREE;
    return started;
}

// ---- Time ----

void scheduler_set_time(Scheduler *scheduler, int64_t now_ns) {
    if (now_ns == scheduler->shared->now_ns)
        return;
    scheduler->shared->now_ns = now_ns;
    scheduler->shared->polls_left = FREE_POLLS;
    scheduler->instant_wall_ns = wall_clock_ns();
}

int64_t scheduler_next_ns(const Scheduler *scheduler) {
    int64_t next_ns = NEVER_NS;
    EACH_THREAD (thread, scheduler->shared)
        next_ns = earlier(next_ns, thread->deadline_ns);
    return next_ns;
}

// ---- Turns ----

static const ProgramSpec *program_of(const Scheduler *scheduler, const Thread *thread) {
    return &scheduler->scenario->programs.items[thread->program];
}

#define FAIL_PROGRAM(scheduler, thread, error, format, ...)                                        \
    FAIL(error, STATUS_FAILED, "program `%s` " format, program_of(scheduler, thread)->name,        \
         __VA_ARGS__)

static bool check_standstill(Scheduler *scheduler, const Thread *thread, Error *error) {
    const ProgramSpec *program = program_of(scheduler, thread);
    int64_t still_ns = wall_clock_ns() - scheduler->instant_wall_ns;
    double limit_s = program->timeout_s ?: most_computing_s;
    if (interrupt_cause() && still_ns > SECOND_NS)
        return FAIL(error, STATUS_FAILED, "%s", interrupt_cause());
    if (still_ns > warning_ns && !scheduler->has_warned)
        fprintf(stderr, "Program %s has computed for %g s without waiting; the sea stands still.\n",
                program->name, to_seconds(warning_ns));
    scheduler->has_warned |= still_ns > warning_ns;
    return still_ns <= to_ns(limit_s) ||
           FAIL_PROGRAM(scheduler, thread, error,
                        "computed for %g s without waiting, while the sea stood still; if it does "
                        "not spin, give it a longer `timeout`",
                        limit_s);
}

// An exec gives the thread its process's id.
static pid_t task_of(const Thread *thread) {
    return *thread->executing ? thread->pid : thread->tid;
}

// The kernel ends a process's threads one by one, and its parent hears only after the last.
static void bury(Scheduler *scheduler, Thread *ended) {
    int64_t give_up_ns = wall_clock_ns() + most_blocked_ns;
    ended->state = THREAD_FREE;
    scheduler->shared->signals++;
    if (ended->is_returning)
        return;
    EACH_THREAD (thread, scheduler->shared) {
        while (thread->pid == ended->pid && !task_is_gone(thread->pid, task_of(thread)) &&
               wall_clock_ns() < give_up_ns)
            usleep(end_look_period_ns / 1000);
        if (thread->pid == ended->pid && task_is_gone(thread->pid, task_of(thread)))
            thread->state = THREAD_FREE;
    }
    if (ended->pid != scheduler->leaders[ended->program])
        waitpid(ended->pid, NULL, WNOHANG); // if it was an orphan
}

static bool blame_escape(const Scheduler *scheduler, const Thread *thread, const char *call,
                         Error *error) {
    if (*thread->executing)
        return FAIL_PROGRAM(scheduler, thread, error,
                            "ran `%s`, which lock-step could not enter, and which waits in %s",
                            thread->executing, call);
    return FAIL_PROGRAM(scheduler, thread, error,
                        "waits in %s by the wall clock, out of lock-step's reach", call);
}

// Until it parks or ends.
static bool await_thread(Scheduler *scheduler, Thread *thread, Error *error) {
    int64_t moved_ns = 0; // when it was last seen not to be blocked
    // So that short waits that escape are found too, if they come again and again.
    bool looks_soon = ++scheduler->turns_given % 31 == 0;
    for (uint32_t state; (state = thread->state) != THREAD_PARKED;) {
        struct timespec period = {0, state == THREAD_ENDING || looks_soon ? end_look_period_ns
                                                                          : look_period_ns};
        looks_soon = false;
        syscall(SYS_futex, &thread->state, FUTEX_WAIT, state, &period);
        if (thread->state != state)
            continue;
        pid_t tid = task_of(thread);
        Task task = tid ? task_look_up(thread->pid, tid)
                    : thread->pid && task_is_gone(thread->pid, thread->pid)
                        ? (Task){TASK_GONE}
                        : (Task){TASK_BLOCKED, "`clone`"};
        if (thread->state != state || task_of(thread) != tid)
            continue;
        if (task.state == TASK_GONE) {
            bury(scheduler, thread);
            return true;
        }
        moved_ns = task.state == TASK_BLOCKED && moved_ns ? moved_ns : wall_clock_ns();
        if (task.is_timed || wall_clock_ns() > moved_ns + most_blocked_ns)
            return blame_escape(scheduler, thread, task.call, error);
        if (!check_standstill(scheduler, thread, error))
            return false;
    }
    return true;
}

static bool check_contact(Scheduler *scheduler, const Thread *caller, Error *error) {
    Shared *shared = scheduler->shared;
    Contact contact = shared->contact;
    if (!contact.port)
        return true;
    shared->contact.port = 0;
    shared->was_contacted[contact.is_tcp][contact.port] = true;
    Pids pids = {0};
    *APPEND(pids) = getpid();
    EACH_THREAD (thread, shared)
        if (thread->pid == thread->tid)
            *APPEND(pids) = thread->pid;
    bool is_outside = port_is_held_by_others(contact.port, contact.is_tcp, pids);
    free(pids.items);
    return !is_outside || FAIL_PROGRAM(scheduler, caller, error,
                                       "turned to %s port %u, whose server is outside the run and "
                                       "so on another clock; make that one of the `programs`",
                                       contact.is_tcp ? "TCP" : "UDP", contact.port);
}

// Threads that each wait, with no time-out, for a mutex that the next one holds.
static bool check_mutexes(const Scheduler *scheduler, const Thread *first, Error *error) {
    const Thread *waiter = first;
    for (unsigned steps = 0; steps < scheduler->shared->thread_count; steps++) {
        const Thread *holder = NULL;
        if (!waiter->owner || waiter->deadline_ns != NEVER_NS ||
            waiter->changes != scheduler->shared->changes)
            return true;
        EACH_THREAD (thread, scheduler->shared)
            holder = thread->tid == waiter->owner ? thread : holder;
        if (!holder)
            return true;
        waiter = holder;
    }
    return FAIL_PROGRAM(scheduler, first, error,
                        "is deadlocked: its threads wait for each other in `%s`", first->call);
}

static bool may_go_on(const Shared *shared, const Thread *thread) {
    return thread->is_woken || thread->deadline_ns <= shared->now_ns ||
           thread->signals != shared->signals ||
           (thread->awaits >= AWAITS_PROGRAM && thread->changes != shared->changes);
}

static bool give_turn(Scheduler *scheduler, Thread *thread, Error *error) {
    Shared *shared = scheduler->shared;
    uint64_t changes = shared->changes;
    thread->state = THREAD_RUNNING;
    syscall(SYS_futex, &thread->state, FUTEX_WAKE, 1);
    if (!await_thread(scheduler, thread, error))
        return false;
    scheduler->turns[thread->program] += shared->changes != changes;
    if (*shared->fault)
        return FAIL_PROGRAM(scheduler, thread, error, "%.*s", (int)sizeof shared->fault,
                            shared->fault);
    return thread->state == THREAD_FREE ||
           (check_contact(scheduler, thread, error) && check_mutexes(scheduler, thread, error) &&
            check_standstill(scheduler, thread, error));
}

// A process that is being started goes first, since it closes descriptors as it executes. And as
// under Linux, a process's signal goes to its main thread, unless that blocks it.
static Thread *first_in_line(Shared *shared, Thread *thread) {
    EACH_THREAD (starting, shared)
        if (*starting->executing)
            return starting;
    if (thread->signals != shared->signals && thread->tid != thread->pid)
        EACH_THREAD (main_thread, shared)
            if (main_thread->tid == thread->pid && main_thread->signals != shared->signals)
                return main_thread;
    return thread;
}

bool scheduler_run_round(Scheduler *scheduler, bool *any_ran, Error *error) {
    *any_ran = false;
    EACH_THREAD (thread, scheduler->shared) {
        if (!may_go_on(scheduler->shared, thread))
            continue;
        *any_ran = true;
        scheduler->has_failed =
            !give_turn(scheduler, first_in_line(scheduler->shared, thread), error);
        if (scheduler->has_failed)
            return false;
    }
    return true;
}

// ---- Programs ----

unsigned scheduler_signal(Scheduler *scheduler, unsigned program, int number) {
    Pids signalled = {0};
    EACH_THREAD (thread, scheduler->shared) {
        bool is_new = thread->program == program && thread->pid > 0;
        EACH (pid, signalled)
            is_new &= *pid != thread->pid;
        if (is_new)
            kill(*APPEND(signalled) = thread->pid, number);
    }
    scheduler->shared->signals++;
    free(signalled.items);
    return signalled.count;
}

bool scheduler_has_leader(const Scheduler *scheduler, unsigned program) {
    EACH_THREAD (thread, scheduler->shared)
        if (thread->pid == scheduler->leaders[program])
            return true;
    return false;
}

Hope scheduler_hope(const Scheduler *scheduler, unsigned program) {
    Hope best = HOPE_NONE;
    EACH_THREAD (thread, scheduler->shared) {
        bool awaits_others = thread->awaits == AWAITS_OTHERS ||
                             (thread->key_is_shared && scheduler->scenario->programs.count > 1);
        Hope hope = thread->deadline_ns != NEVER_NS ? HOPE_DEADLINE
                    : awaits_others                 ? HOPE_OTHERS
                                                    : HOPE_ITSELF;
        best = thread->program == program && hope > best ? hope : best;
    }
    return best;
}

char *scheduler_describe_waits(const Scheduler *scheduler, unsigned program) {
    char *text = text_format("%s", "");
    EACH_THREAD (thread, scheduler->shared) {
        char *call = text_format("`%.*s`", (int)sizeof thread->call, thread->call);
        if (thread->program == program && !thread->is_timers && !strstr(text, call)) {
            char *longer = text_format("%s%s%s", text, *text ? " and " : "", call);
            free(text);
            text = longer;
        }
        free(call);
    }
    return text;
}
