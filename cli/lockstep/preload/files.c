// Reading and writing, which wait as the descriptor would.
#include "cli/lockstep/preload/preload.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <mqueue.h>
#include <stdarg.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <termios.h>

// No other thread runs meanwhile, so none can see the flag.
static ssize_t without_blocking(const Transfer *transfer, int flags, size_t done) {
    fcntl(transfer->descriptor, F_SETFL, flags | O_NONBLOCK);
    ssize_t size = transfer->attempt(transfer, done);
    int number = errno;
    fcntl(transfer->descriptor, F_SETFL, flags);
    errno = number;
    return size;
}

// Applies VMIN and VTIME, if it is a terminal that has them. Gives the least that a read awaits.
static size_t heed_terminal(const Transfer *transfer, Wait *wait, int64_t *pause_ns) {
    struct termios mode;
    if (transfer->writes || tcgetattr(transfer->descriptor, &mode) != 0 || mode.c_lflag & ICANON)
        return 1;
    int64_t time_ns = mode.c_cc[VTIME] * SECOND_NS / 10;
    if (!mode.c_cc[VMIN])
        wait->deadline_ns = shared()->now_ns + time_ns;
    *pause_ns = time_ns;
    return earlier(mode.c_cc[VMIN], (int64_t)transfer->size);
}

static void heed_socket(const Transfer *transfer, Wait *wait) {
    struct timeval limit = {0};
    getsockopt(transfer->descriptor, SOL_SOCKET, transfer->writes ? SO_SNDTIMEO : SO_RCVTIMEO,
               &limit, &(socklen_t){sizeof limit});
    struct timespec length = to_timespec(limit);
    if (timerisset(&limit)) {
        wait->deadline_ns = deadline_after(&length);
        wait->on_signal = HANDLER_INTERRUPTS;
    }
}

// An audio modem's port is a named pipe.
static bool is_unnamed_pipe(int descriptor, mode_t type) {
    struct statfs system;
    return S_ISFIFO(type) && fstatfs(descriptor, &system) == 0 && system.f_type == PIPEFS_MAGIC;
}

static ssize_t block(const Transfer *transfer, int flags, mode_t type) {
    Wait wait = {transfer->call,
                 is_unnamed_pipe(transfer->descriptor, type) ? AWAITS_PROGRAM : AWAITS_OTHERS,
                 NEVER_NS, HANDLER_MAY_RESTART};
    int64_t pause_ns = 0;
    size_t least = transfer->is_whole ? transfer->size : 1, done = 0;
    if (S_ISCHR(type) && !transfer->writes)
        least = heed_terminal(transfer, &wait, &pause_ns);
    else if (S_ISSOCK(type))
        heed_socket(transfer, &wait);
    for (;;) {
        ssize_t size = without_blocking(transfer, flags, done);
        // With a VMIN of 0, a terminal gives 0 where others would block.
        bool is_empty = size < 0 ? errno == EAGAIN : !size && !least;
        if (size > 0) {
            done += size;
            wait.has_parked = false; // so that the other end hears of it
            wait.deadline_ns = pause_ns ? shared()->now_ns + pause_ns : wait.deadline_ns;
        }
        if (size > 0 ? done >= least : !is_empty)
            return done ? (ssize_t)done : size;
        if (is_empty && !wait_more(&wait))
            return done || (!least && wait.failure != EINTR)
                       ? (ssize_t)done
                       : fail_with(wait.failure == EINTR ? EINTR : EAGAIN);
    }
}

static bool is_random_device(const struct stat *status) {
    return S_ISCHR(status->st_mode) &&
           (status->st_rdev == makedev(1, 8) || status->st_rdev == makedev(1, 9));
}

ssize_t carry_out(const Transfer *transfer) {
    struct stat status = {0};
    int number = errno, flags = fcntl(transfer->descriptor, F_GETFL);
    bool may_block = !transfer->never_blocks && !(flags & O_NONBLOCK) &&
                     fstat(transfer->descriptor, &status) == 0 && !S_ISREG(status.st_mode);
    if (is_random_device(&status) && !transfer->writes && transfer->bytes) {
        fill_randomly(transfer->bytes, transfer->size);
        return (ssize_t)transfer->size;
    }
    ssize_t size =
        may_block ? block(transfer, flags, status.st_mode) : transfer->attempt(transfer, 0);
    if (size <= 0)
        note_poll();
    errno = size < 0 ? errno : number;
    return size;
}

static ssize_t attempt_plain(const Transfer *transfer, size_t done) {
    char *bytes = (char *)transfer->bytes + done;
    return transfer->writes ? REAL(write)(transfer->descriptor, bytes, transfer->size - done)
                            : REAL(read)(transfer->descriptor, bytes, transfer->size - done);
}

EXPORT ssize_t read(int descriptor, void *bytes, size_t size) {
    return !size ? REAL(read)(descriptor, bytes, size)
                 : carry_out(&(Transfer){"read", attempt_plain, descriptor, bytes, size});
}

EXPORT ssize_t write(int descriptor, const void *bytes, size_t size) {
    check_destination(descriptor, NULL, 0);
    return !size ? REAL(write)(descriptor, bytes, size)
                 : carry_out(&(Transfer){"write", attempt_plain, descriptor, (void *)bytes, size,
                                         .writes = true, .is_whole = true});
}

size_t parts_size(const struct iovec *parts, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].iov_len;
    return size;
}

struct iovec parts_next(const struct iovec *parts, size_t done) {
    for (; done >= parts->iov_len; parts++)
        done -= parts->iov_len;
    return (struct iovec){(char *)parts->iov_base + done, parts->iov_len - done};
}

static ssize_t attempt_parts(const Transfer *transfer, size_t done) {
    const struct iovec *parts = transfer->message->msg_iov;
    struct iovec next = done ? parts_next(parts, done) : (struct iovec){0};
    return (transfer->writes ? REAL(writev) : REAL(readv))(
        transfer->descriptor, done ? &next : parts, done ? 1 : (int)transfer->message->msg_iovlen);
}

EXPORT ssize_t readv(int descriptor, const struct iovec *parts, int count) {
    struct msghdr message = {.msg_iov = (struct iovec *)parts, .msg_iovlen = count};
    return carry_out(&(Transfer){"readv", attempt_parts, descriptor,
                                 .size = parts_size(parts, later(0, count)), .message = &message});
}

EXPORT ssize_t writev(int descriptor, const struct iovec *parts, int count) {
    struct msghdr message = {.msg_iov = (struct iovec *)parts, .msg_iovlen = count};
    return carry_out(&(Transfer){"writev", attempt_parts, descriptor,
                                 .size = parts_size(parts, later(0, count)), .writes = true,
                                 .is_whole = true, .message = &message});
}

EXPORT int eventfd_read(int descriptor, eventfd_t *count) {
    return read(descriptor, count, sizeof *count) == sizeof *count ? 0 : -1;
}

// A loop may spin on the count of waiting bytes.
EXPORT int ioctl(int descriptor, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (request == FIONREAD)
        note_poll();
    return REAL(ioctl)(descriptor, request, argument);
}

EXPORT int flock(int descriptor, int operation) {
    Wait wait = {"flock", AWAITS_OTHERS, operation & LOCK_NB ? 0 : NEVER_NS, HANDLER_MAY_RESTART};
    int result;
    while ((result = REAL(flock)(descriptor, operation | LOCK_NB)) != 0 && errno == EWOULDBLOCK &&
           wait_more(&wait))
        continue;
    return wait.failure == EINTR ? fail_with(EINTR) : result;
}

// What _FORTIFY_SOURCE calls.
// NOLINTBEGIN(bugprone-reserved-identifier)
EXPORT ssize_t __read_chk(int descriptor, void *bytes, size_t size, size_t room) {
    return size <= room ? read(descriptor, bytes, size) : (abort(), -1);
}
// NOLINTEND(bugprone-reserved-identifier)

// ---- Message queues ----

static const struct timespec long_ago = {0};

EXPORT ssize_t mq_timedreceive(mqd_t queue, char *bytes, size_t size, unsigned *priority,
                               const struct timespec *time) {
    Wait wait = {"mq_receive", AWAITS_OTHERS, deadline_at(CLOCK_REALTIME, time),
                 HANDLER_MAY_RESTART};
    ssize_t result;
    while ((result = REAL(mq_timedreceive)(queue, bytes, size, priority, &long_ago)) < 0 &&
           errno == ETIMEDOUT && wait_more(&wait))
        continue;
    return wait.failure ? fail_with(wait.failure) : result;
}

EXPORT int mq_timedsend(mqd_t queue, const char *bytes, size_t size, unsigned priority,
                        const struct timespec *time) {
    Wait wait = {"mq_send", AWAITS_OTHERS, deadline_at(CLOCK_REALTIME, time), HANDLER_MAY_RESTART};
    int result;
    while ((result = REAL(mq_timedsend)(queue, bytes, size, priority, &long_ago)) < 0 &&
           errno == ETIMEDOUT && wait_more(&wait))
        continue;
    return wait.failure ? fail_with(wait.failure) : result;
}

EXPORT ssize_t mq_receive(mqd_t queue, char *bytes, size_t size, unsigned *priority) {
    return mq_timedreceive(queue, bytes, size, priority, FOR_EVER);
}

EXPORT int mq_send(mqd_t queue, const char *bytes, size_t size, unsigned priority) {
    return mq_timedsend(queue, bytes, size, priority, FOR_EVER);
}
