// `programs`: the user's own software, which a run starts.
#pragma once

#include "lib/options/fields.h"

#include <jansson.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

enum { PROGRAM_LIMIT = 100 };

typedef struct {
    const char *name;
    Tree *source;
    Names command;      // with its {NAME}s still to fill in
    const char *folder; // absolute: where it starts, outside a container
    const char *image;  // or NULL
    const char *user;   // in its container, or NULL for the image's
    const char *plays;  // an actor's name, or NULL
    bool background;
    double timeout_s; // by its own clock; 0 for none
} ProgramSpec;

typedef SLICE(ProgramSpec) Programs;

extern const Field program_fields[];

bool read_date(Reader *reader, const Field *field, Tree *value, void *target);

// Its status and those of its own metrics that are expected, all null.
struct Scenario;
json_t *program_blank_outcome(const struct Scenario *scenario, const ProgramSpec *program);

// NULL if there is none.
static inline const ProgramSpec *program_named(Programs programs, const char *name) {
    EACH (program, programs)
        if (strcmp(program->name, name) == 0)
            return program;
    return NULL;
}

static inline const ProgramSpec *program_playing(Programs programs, const char *actor) {
    EACH (program, programs)
        if (program->plays && strcmp(program->plays, actor) == 0)
            return program;
    return NULL;
}

// The run goes on for as long as such a program does. One that plays an actor follows the run.
static inline bool program_leads(const ProgramSpec *program) {
    return !program->background && !program->plays;
}

static inline bool any_program_leads(Programs programs) {
    EACH (program, programs)
        if (program_leads(program))
            return true;
    return false;
}
