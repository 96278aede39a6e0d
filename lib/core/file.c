#include "lib/core/file.h"

#include "lib/core/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHORTAGE_TRIES = 5000, SHORTAGE_PAUSE_US = 1000 };

typedef struct {
    void (*make_room)(void *context);
    void *context;
} Shortage;

static Shortage shortage;

char *file_read(const char *path, size_t limit, size_t *size, Error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        error_set(error, STATUS_BAD_INPUT, "%s: %s", path, strerror(errno));
        return NULL;
    }
    char *bytes = allocate(limit + 1, 1);
    *size = fread(bytes, 1, limit + 1, file);
    bool whole = true;
    if (ferror(file))
        whole = FAIL(error, STATUS_BAD_INPUT, "%s: %s", path, strerror(errno));
    else if (*size > limit)
        whole =
            FAIL(error, STATUS_BAD_INPUT, "%s: larger than the limit of %zu bytes", path, limit);
    fclose(file);
    if (whole)
        return reallocate(bytes, *size + 1, 1);
    free(bytes);
    return NULL;
}

bool file_blame(const char *path, int cause, Error *error) {
    return FAIL(error, STATUS_FAILED, "cannot write %s: %s", path, strerror(cause));
}

void file_on_shortage(void (*make_room)(void *context), void *context) {
    shortage = (Shortage){make_room, context};
}

FILE *file_open(const char *path, const char *mode) {
    for (int tries_left = SHORTAGE_TRIES;; tries_left--) {
        FILE *file = fopen(path, mode);
        if (file || errno != EMFILE || !shortage.make_room || !tries_left)
            return file;
        shortage.make_room(shortage.context);
        usleep(SHORTAGE_PAUSE_US);
    }
}

size_t file_write_at(int descriptor, off_t offset, const void *bytes, size_t size) {
    size_t written = 0;
    while (written < size) {
        ssize_t more = TEMP_FAILURE_RETRY(pwrite(descriptor, (const char *)bytes + written,
                                                 size - written, offset + (off_t)written));
        if (more <= 0)
            break;
        written += more;
    }
    return written;
}

FILE *file_create(const char *path, Error *error) {
    FILE *file = file_open(path, "wbe");
    if (!file)
        file_blame(path, errno, error);
    return file;
}

FILE *file_create_new(const char *path, Error *error) {
    FILE *file = file_open(path, "wxe");
    if (!file)
        error_set(error, STATUS_BAD_INPUT, "cannot make the new file %s: %s", path,
                  strerror(errno));
    return file;
}

bool file_close(FILE *file, const char *path, Error *error) {
    bool intact = !ferror(file);
    return (fclose(file) == 0 && intact) || file_blame(path, errno, error);
}

bool file_write_with(const char *path, FileWriter *write, const void *context, Error *error) {
    char *draft = text_format("%s.part", path);
    FILE *file = file_create(draft, error);
    if (file)
        write(file, context);
    bool written = file && file_close(file, path, error) &&
                   (rename(draft, path) == 0 || file_blame(path, errno, error));
    if (!written)
        remove(draft);
    free(draft);
    return written;
}

typedef SLICE(const char) Bytes;

static void write_bytes(FILE *file, const void *context) {
    const Bytes *bytes = context;
    fwrite(bytes->items, 1, bytes->count, file);
}

bool file_write(const char *path, const void *bytes, size_t size, Error *error) {
    return file_write_with(path, write_bytes, &(Bytes){bytes, size}, error);
}

bool folder_create(const char *path, Error *error) {
    char *parent = text_format("%s/", path);
    bool made = true;
    for (char *slash = strchr(parent + 1, '/'); slash && made; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(parent, 0777) != 0 && errno != EEXIST)
            made = FAIL(error, STATUS_BAD_INPUT, "cannot make %s: %s", parent, strerror(errno));
        *slash = '/';
    }
    free(parent);
    return made;
}
