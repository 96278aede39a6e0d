// Sending signals, and waiting for them.
#include "cli/lockstep/preload/preload.h"

static void begin_sending(int number, sigset_t *mask) {
    note_poll();
    note_signal();
    if (number == SIGKILL)
        block_signals(mask);
}

// No mask holds SIGKILL back, so the sender lets it take its course before it hears of any end.
static int end_sending(int number, const sigset_t *mask, int result) {
    if (number == SIGKILL) {
        give_way();
        pthread_sigmask(SIG_SETMASK, mask, NULL);
    }
    return result;
}

#define DEFINE_SENDER(name, parameters, ...)                                                       \
    EXPORT int name parameters {                                                                   \
        sigset_t mask;                                                                             \
        begin_sending(number, &mask);                                                              \
        return end_sending(number, &mask, REAL(name)(__VA_ARGS__));                                \
    }

DEFINE_SENDER(kill, (pid_t pid, int number), pid, number)
DEFINE_SENDER(killpg, (pid_t group, int number), group, number)
DEFINE_SENDER(tgkill, (pid_t pid, pid_t tid, int number), pid, tid, number)
DEFINE_SENDER(pthread_kill, (pthread_t id, int number), id, number)
DEFINE_SENDER(sigqueue, (pid_t pid, int number, const union sigval value), pid, number, value)

static int await_signal(const char *call, const sigset_t *mask) {
    Wait wait = {call, AWAITS_OTHERS, NEVER_NS, HANDLER_INTERRUPTS, .mask = mask};
    while (wait_more(&wait))
        continue;
    return fail_with(EINTR);
}

EXPORT int pause(void) {
    return await_signal("pause", NULL);
}

EXPORT int sigsuspend(const sigset_t *mask) {
    return await_signal("sigsuspend", mask);
}

EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *news, const struct timespec *length) {
    Wait wait = {"sigwait", AWAITS_OTHERS, deadline_after(length), HANDLER_INTERRUPTS};
    int number;
    while ((number = REAL(sigtimedwait)(set, news, &(struct timespec){0})) < 0 && errno == EAGAIN &&
           wait_more(&wait))
        continue;
    return wait.failure == EINTR ? fail_with(EINTR) : number;
}

EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *news) {
    return sigtimedwait(set, news, NULL);
}

EXPORT int sigwait(const sigset_t *set, int *number) {
    *number = TEMP_FAILURE_RETRY(sigtimedwait(set, NULL, NULL));
    return *number < 0 ? errno : 0;
}
