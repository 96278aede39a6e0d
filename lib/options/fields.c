#include "lib/options/fields.h"

#include "lib/core/suggest.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void reader_warn(Reader *reader, const Tree *place, const char *format, ...) {
    if (!reader->warnings)
        return;
    Error warning;
    char text[sizeof warning.text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (place)
        tree_blame(place, &warning, "%s", text);
    *APPEND(*reader->warnings) = arena_format(reader->memory, "%s", place ? warning.text : text);
}

void blame_unknown(Reader *reader, const Tree *place, const char *what, const char *word,
                   Names known) {
    char *advice = suggest(word, known.items, known.count);
    tree_blame(place, reader->error, "unknown %s `%.60s`; %s", what, word, advice);
    free(advice);
}

const Field *fields_get(const Field *fields, const char *key) {
    EACH_FIELD (field, fields)
        if (strcmp(field->key, key) == 0)
            return field;
    return NULL;
}

const Field *fields_find(Reader *reader, FieldTables tables, const char *key, const Tree *place) {
    EACH (table, tables) {
        const Field *field = fields_get(*table, key);
        if (field)
            return field;
    }
    LIST(const char *) keys = {0};
    for (size_t i = 0; i < tables.count; i++) {
        EACH_FIELD (field, tables.items[i]) {
            bool is_listed = false;
            EACH (listed, keys)
                is_listed |= strcmp(*listed, field->key) == 0;
            if (!is_listed)
                *APPEND(keys) = field->key;
        }
    }
    blame_unknown(reader, place, "key", key, (Names){keys.items, keys.count});
    free(keys.items);
    return NULL;
}

bool expect_collection(Reader *reader, Tree *value, TreeKind kind) {
    if (value->kind == TREE_NULL)
        value->kind = kind;
    return value->kind == kind ||
           BLAME(value, reader->error,
                 kind == TREE_MAP ? "needs `key: value` pairs" : "needs a list");
}

static Tree *add_fallback(Reader *reader, const Field *field, Tree *map) {
    TreeKind kind = strcmp(field->fallback, "{}") == 0     ? TREE_MAP
                    : strcmp(field->fallback, "null") == 0 ? TREE_NULL
                                                           : TREE_TEXT;
    tree_append(map, field->key, tree_create(kind, field->fallback, map, reader->memory));
    return map->last;
}

bool fields_check(Reader *reader, FieldTables tables, Tree *map) {
    if (!expect_collection(reader, map, TREE_MAP))
        return false;
    EACH_CHILD (child, map)
        if (!fields_find(reader, tables, child->key, child))
            return false;
    return true;
}

bool fields_take(Reader *reader, const Field *fields, Tree *map, void *target) {
    EACH_FIELD (field, fields) {
        Tree *value = tree_get(map, field->key);
        if (value && is_unset(value)) {
            tree_remove(map, field->key);
            value = NULL;
        }
        if (!value && field->required)
            return BLAME(map, reader->error, "needs the key `%s`", field->key);
        if (!value && field->fallback)
            value = add_fallback(reader, field, map);
        if (value && field->read &&
            !field->read(reader, field, value, (char *)target + field->member.offset))
            return false;
    }
    return true;
}

bool fields_read(Reader *reader, const Field *fields, Tree *map, void *target) {
    return fields_check(reader, (FieldTables){&fields, 1}, map) &&
           fields_take(reader, fields, map, target);
}

bool field_change(Reader *reader, const Field *field, Tree *value, void *owner) {
    if (!field->scriptable)
        return BLAME(value, reader->error, "`%s` cannot change during a run", field->key);
    return field->read(reader, field, value, (char *)owner + field->member.offset);
}
