#include "lib/scenario/fields.h"

#include "lib/core/clock.h"
#include "lib/core/suggest.h"

#include <string.h>
#include <strings.h>

static const double farthest_m = 1e7, deepest_m = 11000;

void blame_unknown(Reader *reader, const Tree *place, const char *what, const char *word,
                   Names known) {
    char *advice = suggest(word, known.items, known.count);
    tree_blame(place, reader->error, "unknown %s `%.60s`; %s", what, word, advice);
    free(advice);
}

const Field *fields_find(Reader *reader, const Field *fields, const char *key, const Tree *place) {
    EACH_FIELD (field, fields)
        if (strcmp(field->key, key) == 0)
            return field;
    LIST(const char *) keys = {0};
    EACH_FIELD (field, fields)
        *APPEND(keys) = field->key;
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
    Arena *memory = &reader->scenario->memory;
    bool is_section = strcmp(field->fallback, "{}") == 0;
    tree_append(map, field->key,
                tree_create(is_section ? TREE_MAP : TREE_TEXT, field->fallback, map, memory));
    return map->last;
}

bool fields_read(Reader *reader, const Field *fields, Tree *map, void *target) {
    if (!expect_collection(reader, map, TREE_MAP))
        return false;
    EACH_CHILD (child, map)
        if (!fields_find(reader, fields, child->key, child))
            return false;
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

bool read_number(Reader *reader, const Field *field, Tree *value, void *target) {
    return quantity_read(value, field->unit, field->least, field->most, target, reader->error);
}

bool read_whole(Reader *reader, const Field *field, Tree *value, void *target) {
    return quantity_read_whole(value, field->unit, field->least, field->most, target,
                               reader->error);
}

bool read_duration(Reader *reader, const Field *field, Tree *value, void *target) {
    double seconds;
    if (!quantity_read(value, UNIT_SECOND, field->least, field->most, &seconds, reader->error))
        return false;
    *(int64_t *)target = to_ns(seconds);
    return true;
}

bool read_text(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    if (value->kind != TREE_TEXT)
        return BLAME(value, reader->error, "needs a word or some text");
    *(const char **)target = value->text;
    return true;
}

bool read_choice(Reader *reader, const Field *field, Tree *value, void *target) {
    const char *word;
    if (!read_text(reader, field, value, &word))
        return false;
    size_t count = 0;
    for (; field->choices[count]; count++) {
        if (*word && strcasecmp(word, field->choices[count]) == 0) {
            *(unsigned *)target = count;
            value->text = field->choices[count];
            return true;
        }
    }
    blame_unknown(reader, value, "choice", word, (Names){(const char **)field->choices, count});
    return false;
}

bool read_flag(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", NULL};
    unsigned index;
    if (!read_choice(reader, &(Field){.choices = words}, value, &index))
        return false;
    *(bool *)target = index % 2;
    return true;
}

bool read_section(Reader *reader, const Field *field, Tree *value, void *target) {
    return fields_read(reader, field->fields, value, target);
}

// [0,1, 0,5] is two numbers to its writer and four to YAML.
static bool has_decimal_commas(const Tree *list) {
    size_t bare = 0;
    EACH_CHILD (item, list)
        bare += item->after_bare_comma;
    return bare > 0 && bare < list->count - 1;
}

static bool blame_decimal_commas(Reader *reader, const Tree *list) {
    return BLAME(list, reader->error,
                 "seems to have a decimal comma; write a point, and a space after each comma");
}

// Reads a list, or one value as a list of one, into an array that it returns.
static void *read_each(Reader *reader, const Field *field, Tree *value, FieldReader *read,
                       size_t size, size_t *count) {
    bool is_list = value->kind == TREE_LIST;
    *count = is_list ? value->count : 1;
    char *items = arena_allocate(&reader->scenario->memory, *count * size);
    Tree *item = is_list ? value->first : value;
    for (size_t i = 0; i < *count; i++, item = item->next)
        if (!read(reader, field, item, items + i * size))
            return NULL;
    return items;
}

bool read_numbers(Reader *reader, const Field *field, Tree *value, void *target) {
    Numbers *numbers = target;
    if (field->unit == UNIT_SHARE && has_decimal_commas(value))
        return blame_decimal_commas(reader, value);
    numbers->items = read_each(reader, field, value, read_number, sizeof(double), &numbers->count);
    return numbers->items && (numbers->count || BLAME(value, reader->error, "the list is empty"));
}

bool read_per_channel(Reader *reader, const Field *field, Tree *value, void *target) {
    Scenario *scenario = reader->scenario;
    if (value->count > scenario->band.channels) {
        Error warning;
        tree_blame(value, &warning,
                   "has %zu values, but `band.channels` is %u; the rest are unused", value->count,
                   scenario->band.channels);
        *APPEND(scenario->warnings) = arena_format(&scenario->memory, "%s", warning.text);
    }
    return read_numbers(reader, field, value, target);
}

bool read_names(Reader *reader, const Field *field, Tree *value, void *target) {
    Names *names = target;
    names->items = read_each(reader, field, value, read_text, sizeof(char *), &names->count);
    return names->items;
}

bool read_position(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    if (value->count > 3 && has_decimal_commas(value))
        return blame_decimal_commas(reader, value);
    if (value->kind != TREE_LIST || value->count != 3)
        return BLAME(value, reader->error, "a position is [x, y, depth], in metres");
    Position *position = target;
    const Tree *x = value->first, *y = x->next, *depth = y->next;
    return quantity_read(x, UNIT_METRE, -farthest_m, farthest_m, &position->x_m, reader->error) &&
           quantity_read(y, UNIT_METRE, -farthest_m, farthest_m, &position->y_m, reader->error) &&
           quantity_read(depth, UNIT_METRE, 0, deepest_m, &position->depth_m, reader->error);
}

bool read_route(Reader *reader, const Field *field, Tree *value, void *target) {
    enum { WAYPOINT_LIMIT = 10000 };
    Positions *route = target;
    if (!expect_collection(reader, value, TREE_LIST))
        return false;
    if (value->count > WAYPOINT_LIMIT)
        return BLAME(value, reader->error, "more than the limit of %d waypoints", WAYPOINT_LIMIT);
    route->items = read_each(reader, field, value, read_position, sizeof(Position), &route->count);
    return route->items;
}
