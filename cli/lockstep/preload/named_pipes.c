// Opening a named pipe waits for its other end.
#include "cli/lockstep/preload/preload.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

static bool is_named_pipe(int folder, const char *path) {
    struct stat status;
    int number = errno;
    bool is_pipe = fstatat(folder, path, &status, 0) == 0 && S_ISFIFO(status.st_mode);
    errno = number;
    return is_pipe;
}

static bool has_had_writer(int pipe) {
    return REAL(poll)(&(struct pollfd){pipe, POLLIN}, 1, 0) > 0 ||
           REAL(read)(pipe, &(char){0}, 1) < 0;
}

static int open_pipe(int folder, const char *path, int flags) {
    Wait wait = {"open", AWAITS_OTHERS, NEVER_NS, HANDLER_MAY_RESTART};
    int pipe;
    while ((pipe = REAL(openat)(folder, path, flags | O_NONBLOCK, 0)) < 0)
        if (errno != ENXIO || !wait_more(&wait))
            return fail_with(wait.failure ?: errno);
    while ((flags & O_ACCMODE) == O_RDONLY && !has_had_writer(pipe))
        if (!wait_more(&wait))
            return close(pipe), fail_with(EINTR);
    fcntl(pipe, F_SETFL, flags);
    return pipe;
}

static int open_file(int folder, const char *path, int flags, va_list rest) {
    bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    return !(flags & (O_NONBLOCK | O_PATH)) && is_named_pipe(folder, path)
               ? open_pipe(folder, path, flags)
               : REAL(openat)(folder, path, flags, has_mode ? va_arg(rest, mode_t) : 0);
}

#define DEFINE_OPEN(name, folder, ...)                                                             \
    EXPORT int name(__VA_ARGS__, int flags, ...) {                                                 \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        int descriptor = open_file(folder, path, flags, rest);                                     \
        va_end(rest);                                                                              \
        return descriptor;                                                                         \
    }

DEFINE_OPEN(open, AT_FDCWD, const char *path)
DEFINE_OPEN(open64, AT_FDCWD, const char *path)
DEFINE_OPEN(openat, folder, int folder, const char *path)
DEFINE_OPEN(openat64, folder, int folder, const char *path)

EXPORT FILE *fopen(const char *path, const char *mode) {
    if (strchr(mode, '+') || !is_named_pipe(AT_FDCWD, path))
        return REAL(fopen)(path, mode);
    int pipe = open_pipe(
        AT_FDCWD, path, (*mode == 'r' ? O_RDONLY : O_WRONLY) | (strchr(mode, 'e') ? O_CLOEXEC : 0));
    return pipe < 0 ? NULL : fdopen(pipe, mode);
}

EXPORT FILE *fopen64(const char *path, const char *mode) {
    return fopen(path, mode);
}
