// The files that a scenario names, which go with it wherever it is saved.
#include "lib/scenario/reading/reading.h"

#include "lib/core/file.h"

#include <libgen.h>
#include <limits.h>
#include <sodium.h>

char *absolute_path(Reader *reader, const Tree *value) {
    Arena *memory = reader->memory;
    const char *path = value->text;
    if (*path != '/' && value->line)
        path =
            arena_format(memory, "%s/%s", dirname(arena_format(memory, "%s", value->origin)), path);
    char absolute[PATH_MAX];
    return arena_format(memory, "%s", realpath(path, absolute) ? absolute : path);
}

static bool check_name(Reader *reader, Tree *name) {
    if (name->kind != TREE_TEXT)
        return BLAME(name, reader->error, "needs a file's name");
    json_t *as_text = json_string(name->text = absolute_path(reader, name));
    json_decref(as_text);
    return as_text || BLAME(name, reader->error, "its folder's name is not UTF-8");
}

char *read_named_file(Reader *reader, Tree *name, size_t limit, size_t *size) {
    if (!check_name(reader, name))
        return NULL;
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

uint64_t fingerprint_of(const char *bytes, size_t size) {
    uint64_t words[crypto_generichash_BYTES_MIN / sizeof(uint64_t)];
    crypto_generichash((uint8_t *)words, sizeof words, (const uint8_t *)bytes, size, NULL, 0);
    return words[0] | 1;
}

// It frees the bytes.
static bool write_in(const char *folder, const char *name, char *bytes, size_t size, Error *error) {
    char *path = text_format("%s/%s", folder, name);
    bool written = file_write(path, bytes, size, error);
    free(path);
    free(bytes);
    return written;
}

bool scenario_save_as(const Scenario *scenario, const char *folder, const char *name,
                      Error *error) {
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
    return write_in(folder, name, text, strlen(text), error);
}

bool scenario_save(const Scenario *scenario, const char *folder, Error *error) {
    return scenario_save_as(scenario, folder, "scenario.yaml", error);
}
