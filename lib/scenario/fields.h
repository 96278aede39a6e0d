// Reads a YAML mapping into a struct, by a table of its keys.
#pragma once

#include "lib/options/quantity.h"
#include "lib/scenario/scenario.h"

typedef struct {
    Scenario *scenario;
    const Catalogue *catalogue;
    Error *error;
} Reader;

// The types that hold their values elsewhere, and so cannot be compared by their own bytes.
typedef enum {
    MEMBER_PLAIN,
    MEMBER_TEXT,
    MEMBER_NUMBERS,
    MEMBER_NAMES,
    MEMBER_POSITIONS
} MemberType;

// Where in a struct a key's value goes. All zeros stand for the struct itself.
typedef struct {
    size_t offset, size;
    MemberType type;
} Member;

// clang-format off
#define MEMBER(Type, name)                                                                         \
    {offsetof(Type, name), sizeof(((Type *)0)->name),                                              \
     _Generic(((Type *)0)->name, const char *: MEMBER_TEXT, Numbers: MEMBER_NUMBERS,               \
              Names: MEMBER_NAMES, Positions: MEMBER_POSITIONS, default: MEMBER_PLAIN)}
// clang-format on

typedef struct Field Field;
typedef bool FieldReader(Reader *reader, const Field *field, Tree *value, void *target);
// Why a key of the struct `owner` has no effect on a run's metrics, or NULL if it may have one.
typedef const char *FieldExcuse(const void *owner);

// A table ends with a NULL key.
struct Field {
    const char *key;
    FieldReader *read; // NULL if other code reads it
    Member member;
    const char *fallback; // YAML, as a user would write it; without one, the target keeps its value
    Unit unit;
    double least, most;
    const char *const *choices; // ends with NULL; an empty one is a gap in the numbering
    const Field *fields;
    const Field *continued;  // in a table's last row: more keys of the same struct
    FieldExcuse *why_unused; // NULL if the key always counts
    bool required;
    bool scriptable; // may change during a run
};

// The row itself or, at the end of a table, the first row of the table that continues it.
static inline const Field *onward(const Field *field) {
    return field->key || !field->continued ? field : field->continued;
}

#define EACH_FIELD(field, fields)                                                                  \
    for (const Field *(field) = onward(fields); (field)->key; (field) = onward((field) + 1))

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
