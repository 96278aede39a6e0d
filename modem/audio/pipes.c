#include "modem/audio/pipes.h"

#include "lib/core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FLAGS = O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW };

typedef struct {
    char *path;
    bool is_made;
    int descriptor;
} Pipe;

struct Pipes {
    Pipe tx, rx;
};

// One that is the user's own will do, such as a killed modem leaves.
static bool make(Pipe *pipe, Error *error) {
    pipe->is_made = mkfifo(pipe->path, 0600) == 0;
    if (!pipe->is_made && errno != EEXIST)
        return FAIL(error, STATUS_BAD_INPUT, "cannot make %s: %s", pipe->path, strerror(errno));
    struct stat file;
    return (lstat(pipe->path, &file) == 0 && S_ISFIFO(file.st_mode) && file.st_uid == geteuid()) ||
           FAIL(error, STATUS_BAD_INPUT, "%s is there already, and is not a pipe of yours",
                pipe->path);
}

static bool take(Pipe *tx, Error *error) {
    tx->descriptor = open(tx->path, O_RDONLY | FLAGS);
    if (tx->descriptor < 0)
        return FAIL(error, STATUS_BAD_INPUT, "cannot open %s: %s", tx->path, strerror(errno));
    if (flock(tx->descriptor, LOCK_EX | LOCK_NB) == 0)
        return true;
    tx->is_made = false;
    return FAIL(error, STATUS_BAD_INPUT, "%s is in use by another modem", tx->path);
}

Pipes *pipes_open(const char *stem, Error *error) {
    Pipes *pipes = NEW(Pipes);
    *pipes = (Pipes){{text_format("%s.tx", stem), .descriptor = -1},
                     {text_format("%s.rx", stem), .descriptor = -1}};
    if (make(&pipes->tx, error) && take(&pipes->tx, error) && make(&pipes->rx, error))
        return pipes;
    pipes_close(pipes);
    return NULL;
}

static void release(Pipe *pipe) {
    if (pipe->is_made)
        unlink(pipe->path);
    if (pipe->descriptor >= 0)
        close(pipe->descriptor);
    free(pipe->path);
}

void pipes_close(Pipes *pipes) {
    release(&pipes->rx);
    release(&pipes->tx);
    free(pipes);
}

ssize_t pipes_read(Pipes *pipes, void *bytes, size_t most) {
    return read(pipes->tx.descriptor, bytes, most);
}

// Closing it empties it, so the next host gets nothing stale.
ssize_t pipes_write(Pipes *pipes, const void *bytes, size_t size) {
    Pipe *rx = &pipes->rx;
    if (rx->descriptor < 0)
        rx->descriptor = open(rx->path, O_WRONLY | FLAGS);
    if (rx->descriptor < 0)
        return -1;
    ssize_t written = write(rx->descriptor, bytes, size);
    if (written < 0 && errno == EPIPE) {
        close(rx->descriptor);
        rx->descriptor = -1;
    }
    return written;
}
