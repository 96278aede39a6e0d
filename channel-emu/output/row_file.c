#include "channel-emu/output/row_file.h"

#include "lib/core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

// After a failure it takes no more, even if room is made: the rows must have no gap.
static ssize_t write_rows(void *cookie, const char *bytes, size_t size) {
    RowFile *rows = cookie;
    if (rows->failure)
        return 0;
    size_t written = file_write_at(rows->descriptor, rows->size, bytes, size);
    rows->failure = written < size ? errno : 0;
    const char *last_end = memrchr(bytes, '\n', written);
    if (last_end)
        rows->whole_size = rows->size + (last_end + 1 - bytes);
    rows->size += (off_t)written;
    if (rows->failure && ftruncate(rows->descriptor, rows->whole_size) != 0)
        rows->failure = errno;
    return (ssize_t)written;
}

static int close_rows(void *cookie) {
    RowFile *rows = cookie;
    if (close(rows->descriptor) != 0 && !rows->failure)
        rows->failure = errno;
    return 0;
}

static bool is_whole(const RowFile *rows, Error *error) {
    return !rows->failure || file_blame(rows->path, rows->failure, error);
}

bool row_file_create(RowFile *rows, const char *path, Error *error) {
    *rows = (RowFile){NULL, path, open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
    if (rows->descriptor >= 0)
        rows->stream = fopencookie(
            rows, "w", (cookie_io_functions_t){.write = write_rows, .close = close_rows});
    return rows->stream || file_blame(path, errno, error);
}

off_t row_file_position(const RowFile *rows) {
    return rows->size + (off_t)__fpending(rows->stream);
}

void row_file_amend(RowFile *rows, off_t position, const char *bytes, size_t size) {
    fflush(rows->stream);
    if (!rows->failure && file_write_at(rows->descriptor, position, bytes, size) < size)
        rows->failure = errno;
}

bool row_file_flush(RowFile *rows, Error *error) {
    fflush(rows->stream);
    return is_whole(rows, error);
}

bool row_file_close(RowFile *rows, Error *error) {
    fclose(rows->stream);
    rows->stream = NULL;
    return is_whole(rows, error);
}
