#include "lib/recordings/archived.h"

#include "lib/core/memory.h"
#include "lib/recordings/stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

typedef struct {
    FILE *file;
    struct archive *archive;
    struct archive_entry *entry;
} Reader;

static int reader_close(void *state) {
    Reader *reader = state;
    archive_read_free(reader->archive);
    fclose(reader->file);
    free(reader);
    return 0;
}

static Reader *reader_open(const char *path, Error *error) {
    FILE *file = stream_open(path, error);
    if (!file)
        return NULL;
    Reader *reader = NEW(Reader);
    *reader = (Reader){file, archive_read_new()};
    archive_read_support_format_tar(reader->archive);
    archive_read_support_format_zip(reader->archive);
    archive_read_support_filter_gzip(reader->archive);
    archive_read_support_filter_xz(reader->archive);
    if (archive_read_open_fd(reader->archive, fileno(file), 1 << 16) == ARCHIVE_OK)
        return reader;
    error_set(error, STATUS_BAD_INPUT, "it is not an archive that can be read (%s)",
              archive_error_string(reader->archive));
    reader_close(reader);
    return NULL;
}

// NULL at the end, or where the archive is damaged.
static const char *read_name(Reader *reader, bool *is_damaged) {
    // libarchive turns a name into the locale's encoding, and the C locale's holds only ASCII.
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", 0), before = uselocale(unicode);
    int status = archive_read_next_header(reader->archive, &reader->entry);
    bool is_read = status == ARCHIVE_OK || status == ARCHIVE_WARN;
    const char *name = is_read ? archive_entry_pathname(reader->entry) : NULL;
    uselocale(before);
    if (unicode)
        freelocale(unicode);
    *is_damaged = !name && status != ARCHIVE_EOF;
    return name;
}

// macOS adds a hidden file of attributes for each real one.
static const char *next_name(Reader *reader, bool *is_damaged) {
    const char *name;
    do
        name = read_name(reader, is_damaged);
    while (name && strncmp(basename(name), "._", 2) == 0);
    return name;
}

static bool ends_with(const char *name, const char *ending) {
    return strlen(name) >= strlen(ending) &&
           strcmp(name + strlen(name) - strlen(ending), ending) == 0;
}

char *archived_name(const char *path, const char *ending, size_t index, bool *has_next,
                    Error *error) {
    Reader *reader = reader_open(path, error);
    if (!reader)
        return NULL;
    char *found = NULL;
    size_t count = 0;
    bool is_damaged = false;
    for (const char *name; count < index + 2 && (name = next_name(reader, &is_damaged));)
        if (ends_with(name, ending) && count++ == index)
            found = text_format("%s", name);
    // Damage may hide another, and asking for that one says so.
    *has_next = found && (count > index + 1 || is_damaged);
    if (!found && is_damaged)
        error_set(error, STATUS_BAD_INPUT, "the archive is truncated or damaged");
    else if (!found)
        error_set(error, STATUS_BAD_INPUT, "the archive holds no %s file", ending);
    reader_close(reader);
    return found;
}

static ssize_t read_member(void *state, char *bytes, size_t count) {
    ssize_t done = archive_read_data(((Reader *)state)->archive, bytes, count);
    return done < 0 ? -1 : done;
}

FILE *archived_open(const char *path, const char *name, int64_t *size, Error *error) {
    Reader *reader = reader_open(path, error);
    if (!reader)
        return NULL;
    bool is_damaged = false;
    for (const char *each; (each = next_name(reader, &is_damaged));) {
        if (strcmp(each, name) == 0) {
            *size = archive_entry_size(reader->entry);
            return fopencookie(reader, "r",
                               (cookie_io_functions_t){.read = read_member, .close = reader_close});
        }
    }
    error_set(error, STATUS_BAD_INPUT, "it is not in the archive%s",
              is_damaged ? ", which is truncated or damaged" : "");
    reader_close(reader);
    return NULL;
}
