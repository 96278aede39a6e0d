// Finds the two files of a SigMF recording (sigmf.org): a JSON description, and bare samples. They
// lie side by side, in a folder or in an archive.
#include "lib/core/file.h"
#include "lib/core/json.h"
#include "lib/recordings/archived.h"
#include "lib/recordings/formats.h"
#include "lib/recordings/sigmf_fields.h"
#include "lib/recordings/stream.h"

#include <unistd.h>

#define META ".sigmf-meta"
#define DATA ".sigmf-data"

enum { METADATA_LIMIT = 128 << 20 };

char *sigmf_stem(const char *path) {
    const char *dot = strrchr(path, '.');
    if (dot && (strcmp(dot, META) == 0 || strcmp(dot, DATA) == 0))
        return text_format("%.*s", (int)(dot - path), path);
    char *meta_path = text_format("%s" META, path);
    bool is_stem =
        strcmp(path, "-") != 0 && access(path, F_OK) != 0 && access(meta_path, F_OK) == 0;
    free(meta_path);
    return is_stem ? text_format("%s", path) : NULL;
}

bool sigmf_is_archive(const char *path) {
    static const char *const endings[] = {".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip"};
    for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.'))
        for (size_t i = 0; i < COUNT(endings); i++)
            if (strcmp(dot, endings[i]) == 0)
                return true;
    return false;
}

static char *read_archived(const char *archive, const char *name, size_t *size, Error *error) {
    int64_t stated;
    FILE *file = archived_open(archive, name, &stated, error);
    if (!file)
        return NULL;
    char *text = NULL;
    if (stated >= 0 && stated <= METADATA_LIMIT) {
        text = allocate(stated + 1, 1);
        *size = fread(text, 1, stated, file);
    } else {
        error_set(error, STATUS_BAD_INPUT, "%s has over %d bytes", name, METADATA_LIMIT);
    }
    fclose(file);
    return text;
}

// `archive` is NULL for a recording in a folder, here and below.
static json_t *load_metadata(const char *archive, const char *stem, Error *error) {
    char *path = text_format("%s" META, stem);
    size_t size;
    char *text = archive ? read_archived(archive, path, &size, error)
                         : file_read(path, METADATA_LIMIT, &size, error);
    free(path);
    if (!text)
        return NULL;
    size_t mark = strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t fault;
    json_t *root = json_loadb(text + mark, size - mark, 0, &fault);
    if (!root)
        error_set(error, STATUS_BAD_INPUT, "its metadata is not JSON: line %d: %s", fault.line,
                  fault.text);
    free(text);
    return root;
}

static FILE *open_dataset(const json_t *metadata, const char *archive, const char *stem,
                          int64_t *size, Error *error) {
    const json_t *global = json_object_get(metadata, "global");
    const char *name = text_at(global, "core:dataset");
    if (name && strchr(name, '/')) {
        error_set(error, STATUS_BAD_INPUT, "its `core:dataset` must be a name without a folder");
        return NULL;
    }
    const char *slash = strrchr(stem, '/');
    char *path = name ? text_format("%.*s%s", slash ? (int)(slash + 1 - stem) : 0, stem, name)
                      : text_format("%s" DATA, stem);
    FILE *file = archive ? archived_open(archive, path, size, error) : stream_open(path, error);
    if (!file)
        error_prefix(error, "%s", path);
    else if (!archive)
        *size = stream_bytes_left(file);
    free(path);
    return file;
}

static bool open_pair(Recording *recording, const char *archive, const char *stem, Error *error) {
    recording->metadata = load_metadata(archive, stem, error);
    if (!recording->metadata)
        return false;
    int64_t size;
    FILE *dataset = open_dataset(recording->metadata, archive, stem, &size, error);
    return dataset && sigmf_describe(recording, dataset, size, error);
}

bool sigmf_open(Recording *recording, const char *stem, Error *error) {
    return open_pair(recording, NULL, stem, error);
}

bool sigmf_open_archived(Recording *recording, const char *path, size_t index, bool *has_next,
                         Error *error) {
    recording->member = archived_name(path, META, index, has_next, error);
    if (!recording->member)
        return false;
    *strrchr(recording->member, '.') = '\0';
    return open_pair(recording, path, recording->member, error);
}
