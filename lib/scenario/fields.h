// Reads a YAML mapping into a struct, by a table of its keys.
#pragma once

#include "lib/options/quantity.h"
#include "lib/scenario/scenario.h"

typedef struct {
    Scenario *scenario;
    const Catalogue *catalogue;
    Error *error;
} Reader;

typedef struct Field Field;
typedef bool FieldReader(Reader *reader, const Field *field, Tree *value, void *target);

// A table ends with a NULL key.
struct Field {
    const char *key;
    FieldReader *read; // NULL if other code reads it
    size_t offset;
    const char *fallback; // YAML, as a user would write it; without one, the target keeps its value
    Unit unit;
    double least, most;
    const char *const *choices; // ends with NULL; an empty one is a gap in the numbering
    const Field *fields;
    const Field *continued; // in a table's last row: more keys of the same struct
    bool required;
    bool scriptable; // may change during a run
};

// Whether it is what `--set KEY=null` leaves of a key that the file lacks.
static inline bool is_unset(const Tree *value) {
    return value->kind == TREE_NULL && !value->line;
}

// Refuses unknown keys, and adds to `map` the fallback of each key that it lacks.
bool fields_read(Reader *reader, const Field *fields, Tree *map, void *target);

// The field named `key`. If there is none, it blames `place` and suggests the nearest.
const Field *fields_find(Reader *reader, const Field *fields, const char *key, const Tree *place);

// Makes an empty value an empty mapping or list, and refuses a value of any other kind.
bool expect_collection(Reader *reader, Tree *value, TreeKind kind);

// Blames `place` for `word`, which is not among `known`, and suggests the nearest that is.
void blame_unknown(Reader *reader, const Tree *place, const char *what, const char *word,
                   Names known);

// Each writes the type that follows its name.
FieldReader read_number;      // double
FieldReader read_whole;       // int64_t
FieldReader read_duration;    // int64_t, nanoseconds
FieldReader read_flag;        // bool
FieldReader read_text;        // const char *
FieldReader read_choice;      // an enum: the index in `choices`
FieldReader read_section;     // the struct that `fields` describe
FieldReader read_numbers;     // Numbers, from a list or from one value
FieldReader read_per_channel; // Numbers, likewise, for for_channel()
FieldReader read_names;       // Names, likewise
FieldReader read_position;    // Position
FieldReader read_route;       // Positions
