// The memory that the scheduler shares with the library in every program. Only one of them runs at
// a time, so nothing here needs a lock: a thread's `state` hands the turn over, either way.
//
// The library turns each of a program's waits into "try without blocking, or else park", and the
// scheduler gives a turn to each parked thread whose wait may be over. When none can go on, time
// moves to the earliest of their deadlines, the next serial bytes and the emulator's next event.
// The scheduler watches the running thread through /proc, to find a wait that has escaped.
#pragma once

#include "lib/core/clock.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

#define SHARED_VARIABLE "SEAJAM_LOCKSTEP" // holds its path

enum { SHARED_PROGRAM_LIMIT = 100, THREAD_LIMIT = 4096, PORT_COUNT = 65536 };

// What the monotonic clocks show as the programs start. Some programs take 0 for "never".
#define BOOTED_NS (1000 * SECOND_NS)

typedef enum {
    THREAD_FREE,
    THREAD_PARKED,
    THREAD_RUNNING,
    THREAD_ENDING, // it runs, but will probably end before it parks
} ThreadState;

// What may end a wait, besides its deadline, a signal, and the end of a thread or a process.
typedef enum {
    AWAITS_NOTHING,
    AWAITS_KEY,     // a wake-up by that address
    AWAITS_PROGRAM, // whatever a thread of its own program does
    AWAITS_OTHERS,  // that, or whatever another program or the sea does
} Awaits;

typedef struct {
    _Atomic uint32_t state; // a ThreadState, and a futex
    _Atomic pid_t pid, tid; // 0 until it has been made
    unsigned program;
    bool is_timers;                    // the library's own
    bool is_returning;                 // it ends alone, and its process goes on
    char executing[128];               // a file, until the library has entered it
    int64_t alarm_ns, alarm_period_ns; // which outlive that

    // Its wait.
    char call[32];
    Awaits awaits;
    int64_t deadline_ns;
    uint64_t changes, signals; // the counts when it parked
    bool is_woken;
    uintptr_t key;
    bool key_is_shared; // among processes
    pid_t owner;        // the thread that holds the mutex, or 0
} Thread;

// A local port that a program is about to use for the first time.
typedef struct {
    uint16_t port; // 0 once the scheduler has seen who has it
    bool is_tcp;
} Contact;

typedef struct {
    pid_t scheduler;
    int64_t now_ns;  // since the programs started
    int64_t date_ns; // at their start, since 1970
    uint64_t random[SHARED_PROGRAM_LIMIT];

    // Each counts what may have ended a wait. The end of a thread counts as a signal.
    uint64_t changes, signals;
    unsigned polls_left; // until a program that polls is made to wait

    char fault[512]; // completes a sentence that begins with the running program's name
    Contact contact;
    bool was_contacted[2][PORT_COUNT];

    unsigned thread_count; // none is in use past these
    Thread threads[THREAD_LIMIT];
} Shared;

// It is ready to run. NULL if all are taken.
static inline Thread *shared_add_thread(Shared *shared, unsigned program) {
    Thread *thread = shared->threads;
    while (thread < shared->threads + shared->thread_count && thread->state != THREAD_FREE)
        thread++;
    if (thread == shared->threads + THREAD_LIMIT)
        return NULL;
    shared->thread_count += thread == shared->threads + shared->thread_count;
    *thread = (Thread){THREAD_PARKED, .program = program, .is_woken = true};
    return thread;
}

#define EACH_THREAD(thread, shared)                                                                \
    for (__auto_type(thread) = &(shared)->threads[0];                                              \
         (thread) < (shared)->threads + (shared)->thread_count; (thread)++)                        \
        if ((thread)->state != THREAD_FREE)
