// The readers of single keys that fields.h declares.
#include "lib/options/fields.h"

#include "lib/core/clock.h"

#include <strings.h>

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

bool check_decimal_commas(Reader *reader, const Tree *list) {
    size_t bare = 0;
    EACH_CHILD (item, list)
        bare += item->after_bare_comma;
    return !bare || bare == list->count - 1 ||
           BLAME(list, reader->error,
                 "seems to have a decimal comma; write a point, and a space after each comma");
}

void *read_each(Reader *reader, const Field *field, Tree *value, FieldReader *read, size_t size,
                size_t *count) {
    bool is_list = value->kind == TREE_LIST;
    *count = is_list ? value->count : 1;
    char *items = arena_allocate(reader->memory, *count * size);
    Tree *item = is_list ? value->first : value;
    for (size_t i = 0; i < *count; i++, item = item->next)
        if (!read(reader, field, item, items + i * size))
            return NULL;
    return items;
}

bool read_numbers(Reader *reader, const Field *field, Tree *value, void *target) {
    Numbers *numbers = target;
    if (field->unit == UNIT_SHARE && !check_decimal_commas(reader, value))
        return false;
    numbers->items = read_each(reader, field, value, read_number, sizeof(double), &numbers->count);
    return numbers->items && (numbers->count || BLAME(value, reader->error, "the list is empty"));
}

bool read_per_channel(Reader *reader, const Field *field, Tree *value, void *target) {
    if (value->count > reader->channels)
        reader_warn(reader, value, "has %zu values, but `band.channels` is %u; the rest are unused",
                    value->count, reader->channels);
    return read_numbers(reader, field, value, target);
}

bool read_names(Reader *reader, const Field *field, Tree *value, void *target) {
    Names *names = target;
    names->items = read_each(reader, field, value, read_text, sizeof(char *), &names->count);
    return names->items;
}

bool read_channel(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    return quantity_read_whole(value, UNIT_NONE, 0, reader->channels - 1, target, reader->error);
}

bool read_channel_or_null(Reader *reader, const Field *field, Tree *value, void *target) {
    *(int64_t *)target = UNSET;
    return value->kind == TREE_NULL || read_channel(reader, field, value, target);
}

bool read_channels(Reader *reader, const Field *field, Tree *value, void *target) {
    int64_t channel;
    if (value->kind == TREE_TEXT && !read_channel(reader, field, value, &channel))
        return false;
    EACH_CHILD (item, value)
        if (!read_channel(reader, field, item, &channel))
            return false;
    return read_numbers(reader, &(Field){.most = reader->channels}, value, target);
}
