// Reads a YAML mapping into a struct, by a table of its keys.
#pragma once

#include "lib/options/quantity.h"
#include "lib/options/values.h"

typedef struct {
    Arena *memory; // for what is read
    Error *error;
    unsigned channels;  // of the band
    Warnings *warnings; // NULL to give none
    void *context;      // for the caller's own readers
} Reader;

typedef enum {
    MEMBER_OTHER,
    MEMBER_FLAG,
    MEMBER_WHOLE,
    MEMBER_NUMBER,
    MEMBER_TEXT,
    MEMBER_NUMBERS,
    MEMBER_NAMES,
} MemberType;

// Where in a struct a key's value goes. All zeros stand for the struct itself.
typedef struct {
    size_t offset, size;
    MemberType type;
} Member;

// clang-format off
#define MEMBER(Type, name)                                                                         \
    {offsetof(Type, name), sizeof(((Type *)0)->name),                                              \
     _Generic(((Type *)0)->name, bool: MEMBER_FLAG, int64_t: MEMBER_WHOLE, double: MEMBER_NUMBER,  \
              const char *: MEMBER_TEXT, Numbers: MEMBER_NUMBERS, Names: MEMBER_NAMES,             \
              default: MEMBER_OTHER)}
#define CHOICES(...) .choices = (const char *const[]){__VA_ARGS__, NULL}
// clang-format on

typedef struct Field Field;
typedef bool FieldReader(Reader *reader, const Field *field, Tree *value, void *target);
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
    const Field *continued; // in a table's last row: more keys of the same struct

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

typedef SLICE(const Field *) FieldTables;

// NULL if the table has no such key.
const Field *fields_get(const Field *fields, const char *key);

// The field named `key` in any of the tables. If there is none, it blames `place` and suggests the
// nearest.
const Field *fields_find(Reader *reader, FieldTables tables, const char *key, const Tree *place);

// Refuses a value that is no mapping, or has a key that is in none of the tables.
bool fields_check(Reader *reader, FieldTables tables, Tree *map);
// Reads the table's keys, and adds to `map` the fallback of each that it lacks.
bool fields_take(Reader *reader, const Field *fields, Tree *map, void *target);
// Both, for one table.
bool fields_read(Reader *reader, const Field *fields, Tree *map, void *target);

// Reads a new value into `owner`, if the key may change during a run.
bool field_change(Reader *reader, const Field *field, Tree *value, void *owner);

// Reads a list, or one value as a list of one, into an array that it returns.
void *read_each(Reader *reader, const Field *field, Tree *value, FieldReader *read, size_t size,
                size_t *count);

// Fails on [0,1, 0,5], which is two numbers to its writer and four to YAML.
bool check_decimal_commas(Reader *reader, const Tree *list);

// Makes an empty value an empty mapping or list, and refuses a value of any other kind.
bool expect_collection(Reader *reader, Tree *value, TreeKind kind);

// As tree_blame(), but the reading goes on. The place may be NULL.
void reader_warn(Reader *reader, const Tree *place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Blames `place` for `word`, which is not among `known`, and suggests the nearest that is.
void blame_unknown(Reader *reader, const Tree *place, const char *what, const char *word,
                   Names known);

// Each writes the type that follows its name.
FieldReader read_number;          // double
FieldReader read_whole;           // int64_t
FieldReader read_duration;        // int64_t, nanoseconds
FieldReader read_flag;            // bool
FieldReader read_text;            // const char *
FieldReader read_choice;          // an enum: the index in `choices`
FieldReader read_section;         // the struct that `fields` describe
FieldReader read_numbers;         // Numbers, from a list or from one value
FieldReader read_per_channel;     // Numbers, likewise, for for_channel()
FieldReader read_names;           // Names, likewise
FieldReader read_channel;         // int64_t
FieldReader read_channel_or_null; // int64_t, or UNSET
FieldReader read_channels;        // Numbers
