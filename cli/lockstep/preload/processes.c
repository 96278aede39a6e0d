// Child processes: how they are started, and awaited.
#include "cli/lockstep/preload/preload.h"

#include "cli/lockstep/executable.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>

#define PRELOAD_VARIABLE "LD_PRELOAD"

enum { PIPE_LIMIT = 1024, LISTING_BYTES = 1 << 20 };

// What a program must have in its environment, whatever its parent gives it.
static char library[PATH_MAX], joining[PATH_MAX];

// ---- Forks ----

static Thread *forked;
static sigset_t mask_before_fork;

static void prepare_fork(void) {
    block_signals(&mask_before_fork);
    forked = add_thread();
}

static void resume_parent(void) {
    pthread_sigmask(SIG_SETMASK, &mask_before_fork, NULL);
}

static void begin_child(void) {
    become(forked);
    timers_forget();
    resume_parent();
}

// The handlers also cover daemon() and forkpty().
void watch_forks(void) {
    Dl_info found;
    dladdr(library, &found);
    snprintf(library, sizeof library, "%s", found.dli_fname);
    snprintf(joining, sizeof joining, SHARED_VARIABLE "=%s", getenv(SHARED_VARIABLE));
    pthread_atfork(prepare_fork, resume_parent, begin_child);
}

EXPORT pid_t fork(void) {
    forked = NULL;
    pid_t child = REAL(fork)();
    if (child < 0 && forked)
        forked->state = THREAD_FREE;
    else if (child > 0 && forked)
        forked->pid = child;
    return child;
}

// A child that borrowed its parent's memory could not wait for its turn.
EXPORT pid_t vfork(void) {
    return fork();
}

EXPORT void _exit(int status) {
    announce_end();
    REAL(_exit)(status);
    __builtin_unreachable();
}

// ---- Executing ----

static size_t count_words(char *const *words) {
    size_t count = 0;
    while (words && words[count])
        count++;
    return count;
}

static bool names(const char *entry, const char *prefix) {
    return strncmp(entry, prefix, strlen(prefix)) == 0;
}

// `kept` has room for three more than the given.
static char **with_library(char *const *given, char **kept, char preload[2 * PATH_MAX]) {
    const char *others = "";
    size_t count = 0;
    for (; given && *given; given++) {
        if (names(*given, PRELOAD_VARIABLE "="))
            others = strchr(*given, '=') + 1;
        else if (!names(*given, SHARED_VARIABLE "="))
            kept[count++] = *given;
    }
    bool has_it = strstr(others, library);
    snprintf(preload, 2 * (size_t)PATH_MAX, PRELOAD_VARIABLE "=%s%s%s", has_it ? "" : library,
             has_it || !*others ? "" : ":", others);
    memcpy(kept + count, (char *[]){preload, joining, NULL}, 3 * sizeof *kept);
    return kept;
}

#define WITH_LIBRARY(given)                                                                        \
    with_library(given, alloca((count_words(given) + 3) * sizeof(char *)),                         \
                 alloca(2 * (size_t)PATH_MAX))

// Python's ctypes runs the static ldconfig to find a library. That never waits, if its pipe has
// room for all that it lists.
static void note_executing(Thread *thread, const char *file) {
    const char *obstacle = executable_obstacle(file);
    if (strcmp(basename(file), "ldconfig") == 0)
        fcntl(STDOUT_FILENO, F_SETPIPE_SZ, LISTING_BYTES);
    else if (obstacle)
        fault("ran `%s`, which %s, so it cannot run in lock-step", file, obstacle);
    snprintf(thread->executing, sizeof thread->executing, "%s", file);
}

static int execute(int (*real)(const char *, char *const *, char *const *), const char *file,
                   char *const *words, char *const *environment) {
    Thread *thread = self();
    note_executing(thread, file);
    timers_save(thread);
    real(file, words, WITH_LIBRARY(environment));
    *thread->executing = '\0';
    return -1;
}

EXPORT int execve(const char *path, char *const *words, char *const *environment) {
    return execute(REAL(execve), path, words, environment);
}

EXPORT int execvpe(const char *file, char *const *words, char *const *environment) {
    return execute(REAL(execvpe), file, words, environment);
}

EXPORT int execv(const char *path, char *const *words) {
    return execve(path, words, environ);
}

EXPORT int execvp(const char *file, char *const *words) {
    return execvpe(file, words, environ);
}

EXPORT int fexecve(int descriptor, char *const *words, char *const *environment) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return execve(path, words, environment);
}

// With `has_environment`, that follows the NULL.
static int execute_list(int (*way)(const char *, char *const *, char *const *), const char *file,
                        const char *first, va_list rest, bool has_environment) {
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char *words[count];
    words[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        words[i] = va_arg(rest, char *);
    return way(file, words, has_environment ? va_arg(rest, char **) : environ);
}

#define DEFINE_EXECL(name, way, has_environment)                                                   \
    EXPORT int name(const char *file, const char *first, ...) {                                    \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = execute_list(way, file, first, rest, has_environment);                        \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

DEFINE_EXECL(execl, execve, false)
DEFINE_EXECL(execle, execve, true)
DEFINE_EXECL(execlp, execvpe, false)

static int spawn(__typeof__(posix_spawn) *real, pid_t *child, const char *file,
                 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                 char *const *words, char *const *environment) {
    Thread *thread = add_thread();
    note_executing(thread, file);
    pid_t pid;
    int failure = real(&pid, file, actions, attributes, words, WITH_LIBRARY(environment));
    if (failure)
        thread->state = THREAD_FREE;
    else
        thread->pid = pid;
    if (child && !failure)
        *child = pid;
    give_way(); // or it would race the end of the child's exec
    return failure;
}

EXPORT int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const *words,
                       char *const *environment) {
    return spawn(REAL(posix_spawn), child, path, actions, attributes, words, environment);
}

EXPORT int posix_spawnp(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const *words,
                        char *const *environment) {
    return spawn(REAL(posix_spawnp), child, file, actions, attributes, words, environment);
}

// ---- Waiting for children ----

EXPORT pid_t wait4(pid_t child, int *status, int options, struct rusage *usage) {
    Wait wait = {"waitpid", AWAITS_NOTHING, options & WNOHANG ? 0 : NEVER_NS, HANDLER_MAY_RESTART};
    pid_t ended;
    while (!(ended = REAL(wait4)(child, status, options | WNOHANG, usage)) &&
           (wait_more(&wait) || wait.failure == EINTR))
        if (wait.failure) // the signal may be of the very end that it awaits
            return REAL(wait4)(child, status, options | WNOHANG, usage) ?: fail_with(EINTR);
    return ended;
}

EXPORT pid_t wait3(int *status, int options, struct rusage *usage) {
    return wait4(-1, status, options, usage);
}

EXPORT pid_t waitpid(pid_t child, int *status, int options) {
    return wait4(child, status, options, NULL);
}

EXPORT pid_t wait(int *status) {
    return wait4(-1, status, 0, NULL);
}

EXPORT int waitid(idtype_t kind, id_t id, siginfo_t *news, int options) {
    Wait wait = {"waitid", AWAITS_NOTHING, options & WNOHANG ? 0 : NEVER_NS, HANDLER_MAY_RESTART};
    news = news ?: alloca(sizeof *news);
    for (;; wait_more(&wait)) {
        int result = REAL(waitid)(kind, id, news, options | WNOHANG);
        if (result || news->si_pid || wait.failure == ETIMEDOUT)
            return result;
        if (wait.failure)
            return fail_with(EINTR);
    }
}

// ---- Shell commands, which libc would start and await out of sight ----

static pid_t piped[PIPE_LIMIT]; // by the descriptor of its stream

static int start_shell(pid_t *child, const char *command,
                       const posix_spawn_file_actions_t *actions) {
    return posix_spawn(child, "/bin/sh", actions, NULL,
                       (char *[]){"sh", "-c", (char *)command, NULL}, environ);
}

static int await_shell(pid_t child) {
    int status;
    return TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 ? -1 : status;
}

EXPORT int system(const char *command) {
    if (!command)
        return true;
    sigset_t ends, mask;
    sigemptyset(&ends);
    sigaddset(&ends, SIGCHLD);
    pid_t child;
    if (start_shell(&child, command, NULL) != 0)
        return W_EXITCODE(127, 0);
    pthread_sigmask(SIG_BLOCK, &ends, &mask); // or a handler might reap it
    int status = await_shell(child);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return status;
}

EXPORT FILE *popen(const char *command, const char *mode) {
    int ends[2], writes = *mode == 'w';
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[!writes], !writes);
    errno =
        ends[writes] < PIPE_LIMIT ? start_shell(&piped[ends[writes]], command, &actions) : EMFILE;
    FILE *stream = errno ? NULL : fdopen(ends[writes], writes ? "w" : "r");
    posix_spawn_file_actions_destroy(&actions);
    close(ends[!writes]);
    if (!stream)
        close(ends[writes]);
    return stream;
}

EXPORT int pclose(FILE *stream) {
    pid_t child = fileno(stream) < PIPE_LIMIT ? piped[fileno(stream)] : 0;
    fclose(stream);
    return child ? await_shell(child) : fail_with(ECHILD);
}
