// The files that a scenario names.
#include "lib/scenario/reading.h"

#include <libgen.h>
#include <limits.h>

char *absolute_path(Reader *reader, const Tree *value) {
    Arena *memory = reader->memory;
    const char *path = value->text;
    if (*path != '/' && value->line)
        path =
            arena_format(memory, "%s/%s", dirname(arena_format(memory, "%s", value->origin)), path);
    char absolute[PATH_MAX];
    return arena_format(memory, "%s", realpath(path, absolute) ? absolute : path);
}
