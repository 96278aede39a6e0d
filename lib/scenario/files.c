// The files that a scenario names, which go with it wherever it is saved.
#include "lib/scenario/reading.h"

#include "lib/core/file.h"

#include <libgen.h>
#include <limits.h>
#include <unistd.h>

typedef struct NamedFile {
    Tree *name;
    const char *path, *copy; // the latter is a name for use beside a saved scenario
    size_t limit;
    struct NamedFile *next;
} NamedFile;

char *absolute_path(Reader *reader, const Tree *value) {
    Arena *memory = reader->memory;
    const char *path = value->text;
    if (*path != '/' && value->line)
        path =
            arena_format(memory, "%s/%s", dirname(arena_format(memory, "%s", value->origin)), path);
    char absolute[PATH_MAX];
    return arena_format(memory, "%s", realpath(path, absolute) ? absolute : path);
}

char *read_named_file(Reader *reader, Tree *name, size_t limit, size_t *size) {
    if (name->kind != TREE_TEXT) {
        tree_blame(name, reader->error, "needs a file's name");
        return NULL;
    }
    name->text = absolute_path(reader, name);
    Error cause;
    char *text = file_read(name->text, limit, size, &cause);
    if (!text) {
        tree_blame(name, reader->error, "%s", cause.text);
        return NULL;
    }
    Scenario *scenario = scenario_of(reader);
    NamedFile *file = ARENA_ARRAY(reader->memory, NamedFile, 1);
    *file = (NamedFile){name, name->text,
                        arena_format(reader->memory, "%s.%s", name->parent->key, name->key), limit,
                        scenario->files};
    scenario->files = file;
    return text;
}

bool scenario_files_fit(const Scenario *scenario, const char *folder, Error *error) {
    bool fit = true;
    for (const NamedFile *file = scenario->files; fit && file; file = file->next) {
        char *path = text_format("%s/%s", folder, file->copy);
        fit = access(path, F_OK) != 0 ||
              FAIL(error, STATUS_BAD_INPUT, "%s exists already; choose another folder", path);
        free(path);
    }
    return fit;
}

// It frees the bytes.
static bool write_in(const char *folder, const char *name, char *bytes, size_t size, Error *error) {
    char *path = text_format("%s/%s", folder, name);
    bool written = file_write(path, bytes, size, error);
    free(path);
    free(bytes);
    return written;
}

bool scenario_save(const Scenario *scenario, const char *folder, Error *error) {
    for (const NamedFile *file = scenario->files; file; file = file->next) {
        size_t size;
        char *bytes = file_read(file->path, file->limit, &size, error);
        if (!bytes || !write_in(folder, file->copy, bytes, size, error))
            return false;
    }
    for (NamedFile *file = scenario->files; file; file = file->next)
        file->name->text = file->copy;
    char *text = tree_format(scenario->resolved);
    for (NamedFile *file = scenario->files; file; file = file->next)
        file->name->text = file->path;
    return write_in(folder, "scenario.yaml", text, strlen(text), error);
}
