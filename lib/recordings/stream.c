#include "lib/recordings/stream.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

FILE *stream_open(const char *path, Error *error) {
    struct stat status;
    FILE *file = NULL;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        errno = EISDIR;
    else
        file = fopen(path, "rbe");
    if (!file)
        error_set(error, STATUS_BAD_INPUT, "%s", strerror(errno));
    return file;
}

FILE *stream_open_standard_input(Error *error) {
    FILE *file = isatty(STDIN_FILENO) ? NULL : fdopen(dup(STDIN_FILENO), "rb");
    if (!file)
        error_set(error, STATUS_BAD_INPUT, "nothing is piped into standard input");
    return file;
}

int64_t stream_bytes_left(FILE *file) {
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    return status.st_size - lseek(fileno(file), 0, SEEK_CUR);
}

bool stream_skip(FILE *file, int64_t bytes) {
    char block[4096];
    while (bytes > 0 && !feof(file) && !ferror(file))
        bytes -=
            fread(block, 1, bytes < (int64_t)sizeof block ? (size_t)bytes : sizeof block, file);
    return bytes <= 0;
}
