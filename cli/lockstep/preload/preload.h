// libseajam-lockstep.so, which is preloaded into programs and stands in for libc's clocks and
// waits. A wait becomes "try without blocking, or else park until the scheduler gives this thread
// its turn". It needs nothing but glibc.
#pragma once

// Under these, libc's headers would wrap or rename what is defined here.
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include "cli/lockstep/shared.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

// libc's own function of that name.
#define REAL(name)                                                                                 \
    ({                                                                                             \
        static __typeof__(name) *found;                                                            \
        found ?: (found = (__typeof__(name) *)dlsym(RTLD_NEXT, #name));                            \
    })

// A time that never comes, where libc's headers allow no NULL.
#define FOR_EVER (&(const struct timespec){INT64_MAX})

// ---- turns.c ----

// Maps the memory, if other libraries' constructors call before this one's has.
Shared *shared(void);

// The caller's own. It ends the run if the library has not seen the thread start.
Thread *self(void);

// For a thread or a process that is about to be made.
Thread *add_thread(void);

// The new one calls this first, with all signals blocked.
void become(Thread *thread);

void block_signals(sigset_t *before);

// Tells the scheduler to watch for the caller's end.
void announce_end(void);

// Has every thread look whether its wait is over.
void note_signal(void);

// Ends the run. The text completes a sentence that begins with the program's name.
_Noreturn void fault(const char *format, ...) __attribute__((format(printf, 1, 2)));

typedef struct {
    const char *call;
    Awaits awaits;
    int64_t deadline_ns;
    enum { HANDLER_RESUMES, HANDLER_MAY_RESTART, HANDLER_INTERRUPTS } on_signal;
    bool ignores_cancel;
    bool yields;          // it is over once the others have had a turn
    const sigset_t *mask; // while it waits, or NULL for the thread's
    const void *key;
    bool key_is_shared;
    pid_t owner;

    bool has_parked;
    int failure; // ETIMEDOUT or EINTR, once it is over
} Wait;

// For `while (!attempt() && wait_more(&wait))`. It keeps errno.
bool wait_more(Wait *wait);

// Waits for wake(). Gives 0, or the wait's failure.
int wait_for_key(Wait *wait);

// Wakes those that have waited longest, and gives their number.
int wake(const void *key, int most);

// Others get a turn at this instant.
void give_way(void);

// For a call that returns at once with nothing new. Too many at one instant take time.
void note_poll(void);

static inline int fail_with(int number) {
    errno = number;
    return -1;
}

// ---- clocks.c ----

// Whether the sea's time stands in for it. Those of CPU time stay real.
bool is_sea_clock(clockid_t clock);

// Deadlines count from the programs' start. NULL, or a time too far off, gives NEVER_NS.
int64_t deadline_after(const struct timespec *length);
int64_t deadline_at(clockid_t clock, const struct timespec *time);

struct timespec time_until(int64_t deadline_ns);

static inline bool is_valid(const struct timespec *time) {
    return !time || (time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < SECOND_NS);
}

static inline struct timespec to_timespec(struct timeval time) {
    return (struct timespec){time.tv_sec + time.tv_usec / 1000000, time.tv_usec % 1000000 * 1000};
}

static inline struct timeval to_timeval(struct timespec time) {
    return (struct timeval){time.tv_sec, time.tv_nsec / 1000};
}

// ---- files.c ----

// A call that moves bytes through a descriptor.
typedef struct Transfer {
    const char *call;
    // Makes the real call, for what is left after `done`.
    ssize_t (*attempt)(const struct Transfer *transfer, size_t done);
    int descriptor;
    void *bytes; // or NULL, if they are in the message
    size_t size;
    bool writes;
    bool is_whole; // it waits until all of `size` has moved
    bool never_blocks;
    struct msghdr *message;
    int flags;
} Transfer;

// Gives what the call would. It waits as that would, by the descriptor's own time-outs.
ssize_t carry_out(const Transfer *transfer);

size_t parts_size(const struct iovec *parts, size_t count);
// What is left of the part that `done` bytes reach into.
struct iovec parts_next(const struct iovec *parts, size_t done);

// ---- The rest ----

// timers.c: an exec keeps the alarm, and a fork no timer.
void timers_save(Thread *thread);
void timers_restore(const Thread *thread);
void timers_forget(void);

// sockets.c: ends the run if the socket, or the address unless it is NULL, leads outside it.
void check_destination(int socket, const struct sockaddr *address, size_t size);

// streams.c
void redirect_stdio(void);

// processes.c
void watch_forks(void);

// system_calls.c
void fill_randomly(void *bytes, size_t size);

// threads.c
long futex(uint32_t *word, int operation, uint32_t value, const struct timespec *time,
           uint32_t other_value);
