// The `options` of an actor that is not a shipped one. Only that actor knows what they mean.
#include "lib/scenario/reading/reading.h"

enum { OPTIONS_LIMIT_BYTES = 64 << 10 };

// A number or a flag is one if JSON would read it so. All else is text.
static json_t *scalar_to_json(const char *text) {
    json_t *read = json_loads(text, JSON_DECODE_ANY, NULL);
    if (json_is_number(read) || json_is_boolean(read))
        return read;
    json_decref(read);
    return json_string(text);
}

static json_t *tree_to_json(const Tree *tree) {
    if (tree->kind == TREE_NULL)
        return json_null();
    if (tree->kind == TREE_TEXT)
        return scalar_to_json(tree->text);
    json_t *json = tree->kind == TREE_MAP ? json_object() : json_array();
    EACH_CHILD (child, tree) {
        if (tree->kind == TREE_LIST)
            json_array_append_new(json, tree_to_json(child));
        else
            json_object_set_new(json, child->key, tree_to_json(child));
    }
    return json;
}

bool read_own_options(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    if (!expect_collection(reader, value, TREE_MAP))
        return false;
    json_t *json = tree_to_json(value);
    size_t size = json_dumpb(json, NULL, 0, JSON_SORT_KEYS);
    char *text = arena_allocate(reader->memory, size + 1);
    json_dumpb(json, text, size, JSON_SORT_KEYS);
    json_decref(json);
    *(const char **)target = text;
    return size <= OPTIONS_LIMIT_BYTES ||
           BLAME(value, reader->error, "more than the limit of %d KiB", OPTIONS_LIMIT_BYTES >> 10);
}
