// Waits for any of several descriptors.
#include "cli/lockstep/preload/preload.h"

#include <sys/epoll.h>
#include <sys/select.h>

#define IN_MILLISECONDS(length_ms)                                                                 \
    ((length_ms) < 0 ? NULL : &(struct timespec){(length_ms) / 1000, (length_ms) % 1000 * 1000000L})

static Wait wait_for_any(const char *call, const struct timespec *length, const sigset_t *mask) {
    return (Wait){call, AWAITS_OTHERS, deadline_after(length), HANDLER_INTERRUPTS, .mask = mask};
}

// A descriptor that stays ready, as one that is writable does, can make a loop spin too.
static int count_ready(const Wait *wait, int count) {
    if (count > 0 && !wait->has_parked)
        note_poll();
    return wait->failure == EINTR ? fail_with(EINTR) : count;
}

EXPORT int ppoll(struct pollfd *watched, nfds_t size, const struct timespec *length,
                 const sigset_t *mask) {
    Wait wait = wait_for_any("poll", length, mask);
    int count;
    while (!(count = REAL(poll)(watched, size, 0)) && wait_more(&wait))
        continue;
    return count_ready(&wait, count);
}

EXPORT int poll(struct pollfd *watched, nfds_t size, int length_ms) {
    return ppoll(watched, size, IN_MILLISECONDS(length_ms), NULL);
}

EXPORT int epoll_pwait2(int set, struct epoll_event *events, int most,
                        const struct timespec *length, const sigset_t *mask) {
    Wait wait = wait_for_any("epoll_wait", length, mask);
    int count;
    while (!(count = REAL(epoll_wait)(set, events, most, 0)) && wait_more(&wait))
        continue;
    return count_ready(&wait, count);
}

EXPORT int epoll_pwait(int set, struct epoll_event *events, int most, int length_ms,
                       const sigset_t *mask) {
    return epoll_pwait2(set, events, most, IN_MILLISECONDS(length_ms), mask);
}

EXPORT int epoll_wait(int set, struct epoll_event *events, int most, int length_ms) {
    return epoll_pwait(set, events, most, length_ms, NULL);
}

EXPORT int pselect(int end, fd_set *reading, fd_set *writing, fd_set *excepting,
                   const struct timespec *length, const sigset_t *mask) {
    if (end < 0 || !is_valid(length))
        return fail_with(EINVAL);
    Wait wait = wait_for_any("select", length, mask);
    fd_set *sets[] = {reading, writing, excepting};
    size_t size = ((size_t)end + NFDBITS - 1) / NFDBITS * sizeof(fd_mask);
    char asked[3][size + 1];
    for (int i = 0; i < 3; i++)
        if (sets[i])
            memcpy(asked[i], sets[i], size);
    for (;;) {
        int count = REAL(select)(end, reading, writing, excepting, &(struct timeval){0});
        if (count || (!wait_more(&wait) && wait.failure != EINTR))
            return count_ready(&wait, count);
        for (int i = 0; i < 3; i++)
            if (sets[i])
                memcpy(sets[i], asked[i], size);
        if (wait.failure)
            return fail_with(EINTR);
    }
}

EXPORT int select(int end, fd_set *reading, fd_set *writing, fd_set *excepting,
                  struct timeval *left) {
    if (!left)
        return pselect(end, reading, writing, excepting, NULL, NULL);
    struct timespec length = to_timespec(*left);
    int64_t deadline_ns = deadline_after(&length);
    int count = pselect(end, reading, writing, excepting, &length, NULL);
    *left = to_timeval(time_until(deadline_ns));
    return count;
}

// What _FORTIFY_SOURCE calls.
// NOLINTBEGIN(bugprone-reserved-identifier)
EXPORT int __poll_chk(struct pollfd *watched, nfds_t size, int length_ms, size_t room) {
    return size <= room / sizeof *watched ? poll(watched, size, length_ms) : (abort(), -1);
}

EXPORT int __ppoll_chk(struct pollfd *watched, nfds_t size, const struct timespec *length,
                       const sigset_t *mask, size_t room) {
    return size <= room / sizeof *watched ? ppoll(watched, size, length, mask) : (abort(), -1);
}
// NOLINTEND(bugprone-reserved-identifier)
