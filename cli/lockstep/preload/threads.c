// Threads, and their waits on each other. libc's own would block on futexes that nobody can see.
#include "cli/lockstep/preload/preload.h"

#include <limits.h>
#include <semaphore.h>
#include <threads.h>

// ---- Starting and ending ----

typedef struct {
    void *(*run)(void *);
    void *argument;
    Thread *thread;
    sigset_t mask;
} Start;

static pthread_key_t ending;

static void end_thread(void *thread) {
    ((Thread *)thread)->is_returning = true;
    announce_end();
}

static void watch_for_end(void) {
    static bool has_key;
    has_key = has_key || pthread_key_create(&ending, end_thread) == 0;
    pthread_setspecific(ending, self());
}

static void *start_thread(void *given) {
    Start start = *(Start *)given;
    become(start.thread);
    free(given);
    watch_for_end();
    pthread_sigmask(SIG_SETMASK, &start.mask, NULL);
    return start.run(start.argument);
}

EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
    Start *start = malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    watch_for_end(); // the main thread too may now end alone
    sigset_t mask;
    block_signals(&mask);
    Thread *thread = add_thread();
    *start = (Start){run, argument, thread, mask};
    thread->pid = self()->pid;
    int failure = REAL(pthread_create)(id, attributes, start_thread, start);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (failure) {
        thread->state = THREAD_FREE;
        free(start);
    }
    return failure;
}

EXPORT int pthread_clockjoin_np(pthread_t id, void **result, clockid_t clock,
                                const struct timespec *time) {
    Wait wait = {"pthread_join", AWAITS_NOTHING, deadline_at(clock, time)};
    int failure = pthread_equal(id, pthread_self()) ? EDEADLK : EBUSY;
    while (failure == EBUSY && (failure = pthread_tryjoin_np(id, result)) == EBUSY &&
           wait_more(&wait))
        continue;
    return wait.failure ?: failure;
}

EXPORT int pthread_timedjoin_np(pthread_t id, void **result, const struct timespec *time) {
    return pthread_clockjoin_np(id, result, CLOCK_REALTIME, time);
}

EXPORT int pthread_join(pthread_t id, void **result) {
    return pthread_timedjoin_np(id, result, FOR_EVER);
}

EXPORT int pthread_cancel(pthread_t id) {
    note_signal();
    return REAL(pthread_cancel)(id);
}

// ---- Locks ----

// By this, glibc marks a mutex or a semaphore as one for several processes.
enum { SHARED_BIT = 128 };

static const struct timespec long_ago = {-1};

// Unlike trying, a lock with a time-out tells that the caller holds the mutex already.
EXPORT int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
                                   const struct timespec *time) {
    int failure = pthread_mutex_trylock(mutex);
    if (failure != EBUSY)
        return failure;
    Wait wait = {"pthread_mutex_lock",
                 mutex->__data.__kind & SHARED_BIT ? AWAITS_OTHERS : AWAITS_PROGRAM,
                 deadline_at(clock, time), .ignores_cancel = true};
    do {
        failure = REAL(pthread_mutex_timedlock)(mutex, &long_ago);
        wait.owner = mutex->__data.__owner;
    } while (failure == ETIMEDOUT && wait_more(&wait));
    return failure;
}

EXPORT int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *time) {
    return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, time);
}

EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex) {
    return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, FOR_EVER);
}

static int lock_shared(int (*attempt)(pthread_rwlock_t *), pthread_rwlock_t *lock, clockid_t clock,
                       const struct timespec *time) {
    Wait wait = {"pthread_rwlock_lock", AWAITS_PROGRAM, deadline_at(clock, time),
                 .ignores_cancel = true};
    int failure;
    while ((failure = attempt(lock)) == EBUSY && wait_more(&wait))
        continue;
    return wait.failure ?: failure;
}

#define DEFINE_RWLOCK(way)                                                                         \
    EXPORT int pthread_rwlock_##way(pthread_rwlock_t *lock) {                                      \
        return lock_shared(pthread_rwlock_try##way, lock, CLOCK_REALTIME, FOR_EVER);               \
    }                                                                                              \
    EXPORT int pthread_rwlock_timed##way(pthread_rwlock_t *lock, const struct timespec *time) {    \
        return lock_shared(pthread_rwlock_try##way, lock, CLOCK_REALTIME, time);                   \
    }                                                                                              \
    EXPORT int pthread_rwlock_clock##way(pthread_rwlock_t *lock, clockid_t clock,                  \
                                         const struct timespec *time) {                            \
        return lock_shared(pthread_rwlock_try##way, lock, clock, time);                            \
    }

DEFINE_RWLOCK(rdlock)
DEFINE_RWLOCK(wrlock)

EXPORT int pthread_spin_lock(pthread_spinlock_t *lock) {
    Wait wait = {"pthread_spin_lock", AWAITS_PROGRAM, NEVER_NS, .ignores_cancel = true};
    while (pthread_spin_trylock(lock) != 0)
        wait_more(&wait);
    return 0;
}

// glibc keeps the lowest bit set while a thread is in the routine.
EXPORT int pthread_once(pthread_once_t *once, void (*routine)(void)) {
    Wait wait = {"pthread_once", AWAITS_PROGRAM, NEVER_NS, .ignores_cancel = true};
    while (*(volatile pthread_once_t *)once & 1)
        wait_more(&wait);
    return REAL(pthread_once)(once, routine);
}

// ---- Conditions ----

// This stands in for glibc's, whose layout differs between releases. A static one is all zeros.
typedef struct {
    clockid_t clock;
    int sharing;
} Condition;

_Static_assert(CLOCK_REALTIME == 0 && PTHREAD_PROCESS_PRIVATE == 0, "the defaults");

EXPORT int pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes) {
    Condition own = {0};
    if (attributes) {
        pthread_condattr_getclock(attributes, &own.clock);
        pthread_condattr_getpshared(attributes, &own.sharing);
    }
    memcpy(memset(condition, 0, sizeof(pthread_cond_t)), &own, sizeof own);
    return 0;
}

static Condition condition_of(const pthread_cond_t *condition) {
    Condition own;
    memcpy(&own, condition, sizeof own);
    return own;
}

static void lock_again(void *mutex) {
    pthread_mutex_lock(mutex);
}

EXPORT int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  clockid_t clock, const struct timespec *time) {
    Wait wait = {"pthread_cond_wait", .deadline_ns = deadline_at(clock, time), .key = condition,
                 .key_is_shared = condition_of(condition).sharing == PTHREAD_PROCESS_SHARED};
    int failure = pthread_mutex_unlock(mutex);
    if (failure)
        return failure;
    pthread_cleanup_push(lock_again, mutex);
    failure = wait_for_key(&wait);
    pthread_cleanup_pop(false);
    return pthread_mutex_lock(mutex) ?: failure;
}

EXPORT int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *time) {
    return pthread_cond_clockwait(condition, mutex, condition_of(condition).clock, time);
}

EXPORT int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    return pthread_cond_clockwait(condition, mutex, CLOCK_REALTIME, FOR_EVER);
}

EXPORT int pthread_cond_signal(pthread_cond_t *condition) {
    wake(condition, 1);
    return 0;
}

EXPORT int pthread_cond_broadcast(pthread_cond_t *condition) {
    wake(condition, INT_MAX);
    return 0;
}

// ---- Semaphores and barriers ----

EXPORT int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time) {
    Wait wait = {"sem_wait",
                 AWAITS_KEY,
                 deadline_at(clock, time),
                 deadline_at(clock, time) < NEVER_NS ? HANDLER_INTERRUPTS : HANDLER_MAY_RESTART,
                 .key = semaphore,
                 .key_is_shared = sizeof(long) < 8 || ((int *)semaphore)[2] & SHARED_BIT};
    while (sem_trywait(semaphore) != 0)
        if (errno != EAGAIN || !wait_more(&wait))
            return fail_with(wait.failure ?: errno);
    return 0;
}

EXPORT int sem_timedwait(sem_t *semaphore, const struct timespec *time) {
    return sem_clockwait(semaphore, CLOCK_REALTIME, time);
}

EXPORT int sem_wait(sem_t *semaphore) {
    return sem_clockwait(semaphore, CLOCK_REALTIME, FOR_EVER);
}

EXPORT int sem_post(sem_t *semaphore) {
    wake(semaphore, INT_MAX);
    return REAL(sem_post)(semaphore);
}

typedef struct {
    unsigned count, waiting, round;
} Barrier;

EXPORT int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *attributes,
                                unsigned count) {
    (void)attributes;
    *(Barrier *)barrier = (Barrier){count};
    return count ? 0 : EINVAL;
}

EXPORT int pthread_barrier_destroy(pthread_barrier_t *barrier) {
    return ((Barrier *)barrier)->waiting ? EBUSY : 0;
}

EXPORT int pthread_barrier_wait(pthread_barrier_t *given) {
    volatile Barrier *barrier = (Barrier *)given;
    Wait wait = {"pthread_barrier_wait", AWAITS_PROGRAM, NEVER_NS, .ignores_cancel = true};
    unsigned round = barrier->round;
    if (++barrier->waiting == barrier->count) {
        *barrier = (Barrier){barrier->count, 0, round + 1};
        return PTHREAD_BARRIER_SERIAL_THREAD;
    }
    while (barrier->round == round)
        wait_more(&wait);
    return 0;
}

// ---- Futexes, as Rust, C++ and GLib use them ----

long futex(uint32_t *word, int operation, uint32_t value, const struct timespec *time,
           uint32_t other_value) {
    clockid_t clock = operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    Wait wait = {"futex", .on_signal = HANDLER_INTERRUPTS, .ignores_cancel = true, .key = word,
                 .key_is_shared = !(operation & FUTEX_PRIVATE_FLAG)};
    switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
        if (*word != value)
            return fail_with(EAGAIN);
        wait.deadline_ns = (operation & FUTEX_CMD_MASK) == FUTEX_WAIT ? deadline_after(time)
                                                                      : deadline_at(clock, time);
        return wait_for_key(&wait) ? fail_with(wait.failure) : 0;
    case FUTEX_WAKE:
        return wake(word, value > INT_MAX ? INT_MAX : (int)value);
    case FUTEX_CMP_REQUEUE:
        return *word == other_value ? wake(word, INT_MAX) : fail_with(EAGAIN);
    case FUTEX_REQUEUE: // its waiters may wake for no reason, so all can
    case FUTEX_WAKE_BITSET:
        return wake(word, INT_MAX);
    default:
        fault("used futex operation %d, which lock-step cannot follow", operation & FUTEX_CMD_MASK);
    }
}

// ---- C11's names, which libc does not pass through those above ----

static int c11_result(int failure) {
    return !failure ? thrd_success : failure == ETIMEDOUT ? thrd_timedout : thrd_error;
}

EXPORT int thrd_create(thrd_t *id, thrd_start_t run, void *argument) {
    return c11_result(pthread_create(id, NULL, (void *(*)(void *))(void *)run, argument));
}

EXPORT int thrd_join(thrd_t id, int *result) {
    void *returned = NULL;
    int failure = pthread_join(id, &returned);
    if (result)
        *result = (int)(intptr_t)returned;
    return c11_result(failure);
}

EXPORT int mtx_timedlock(mtx_t *mutex, const struct timespec *time) {
    return c11_result(pthread_mutex_clocklock((pthread_mutex_t *)mutex, CLOCK_REALTIME, time));
}

EXPORT int mtx_lock(mtx_t *mutex) {
    return mtx_timedlock(mutex, FOR_EVER);
}

EXPORT int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *time) {
    return c11_result(pthread_cond_clockwait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex,
                                             CLOCK_REALTIME, time));
}

EXPORT int cnd_wait(cnd_t *condition, mtx_t *mutex) {
    return cnd_timedwait(condition, mutex, FOR_EVER);
}

EXPORT int cnd_signal(cnd_t *condition) {
    return pthread_cond_signal((pthread_cond_t *)condition);
}

EXPORT int cnd_broadcast(cnd_t *condition) {
    return pthread_cond_broadcast((pthread_cond_t *)condition);
}
