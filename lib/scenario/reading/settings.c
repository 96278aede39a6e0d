// `--set PATH=VALUE`: edits the tree before it is read, so that it is checked like the file.
#include "lib/scenario/reading/reading.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const Tree *value;
    Arena *memory;
    Error *error;
    size_t values; // written so far
} Edit;

// The item of a list that a step of a path, such as the 0 in links.0.loss, stands for.
static Tree *list_item(const Tree *list, const char *step) {
    char *end;
    unsigned long index = strtoul(step, &end, 10);
    Tree *item = isdigit((unsigned char)*step) && !*end ? list->first : NULL;
    for (; item && index; index--)
        item = item->next;
    return item;
}

// Gives `old` the content of `value`, in its place.
static void overwrite(Tree *old, const Tree *value, Arena *memory) {
    *old = (Tree){value->kind, old->key,          value->text,
                  old->parent, .next = old->next, .origin = value->origin};
    EACH_CHILD (child, value)
        tree_append(old, child->key, tree_copy(child, memory));
}

static size_t count_values(const Tree *tree) {
    size_t count = 1;
    EACH_CHILD (child, tree)
        count += count_values(child);
    return count;
}

static bool has_wildcard(Names path) {
    EACH (step, path)
        if (is_wildcard(*step))
            return true;
    return false;
}

static bool assign(Edit *edit, Tree *place) {
    edit->values += count_values(edit->value);
    if (edit->values > TREE_NODE_LIMIT)
        return FAIL(edit->error, STATUS_BAD_INPUT, "%s: more than the limit of %d values",
                    edit->value->origin, TREE_NODE_LIMIT);
    if (edit->value->kind == TREE_NULL && place->key)
        tree_remove(place->parent, place->key);
    else
        overwrite(place, edit->value, edit->memory);
    return true;
}

// Sets all that `path` leads to from `place`.
static bool follow(Edit *edit, Tree *place, Names path) {
    if (!path.count)
        return assign(edit, place);
    const char *step = *path.items;
    Names rest = {path.items + 1, path.count - 1};
    if (is_wildcard(step)) {
        for (Tree *child = place->first, *next; child; child = next) {
            next = child->next; // the child may be removed
            if (!follow(edit, child, rest))
                return false;
        }
        return true;
    }
    Tree *child = place->kind == TREE_LIST ? list_item(place, step) : tree_get(place, step);
    if (child || has_wildcard(rest))
        return !child || follow(edit, child, rest);
    if (place->kind != TREE_MAP && place->kind != TREE_NULL)
        return FAIL(edit->error, STATUS_BAD_INPUT, "%s: there is no `%s` to set",
                    edit->value->origin, step);
    place->kind = TREE_MAP;
    tree_append(place, step, tree_create(TREE_NULL, NULL, edit->value, edit->memory));
    // A null for a key that is not there stays, so that its spelling is checked.
    bool stays_null = !rest.count && edit->value->kind == TREE_NULL;
    edit->values += stays_null;
    return stays_null || follow(edit, place->last, rest);
}

bool apply_setting(Reader *reader, const char *setting) {
    Arena *memory = reader->memory;
    const char *origin = arena_format(memory, "--set %.200s", setting);
    char *text = arena_format(memory, "%s", setting), *dotted = strsep(&text, "=");
    if (!text || !*text || !*dotted)
        return FAIL(reader->error, STATUS_BAD_INPUT, "%s: write KEY=VALUE", origin);
    const char *steps[TREE_DEPTH_LIMIT];
    Names path = {steps};
    while (dotted && path.count < COUNT(steps))
        steps[path.count++] = strsep(&dotted, ".");
    if (dotted)
        return FAIL(reader->error, STATUS_BAD_INPUT, "%s: deeper than the limit of %d levels",
                    origin, TREE_DEPTH_LIMIT);
    if (strcmp(steps[0], "anchors") == 0)
        return FAIL(reader->error, STATUS_BAD_INPUT,
                    "%s: anchors are copied as the file is read, so this would change nothing; to "
                    "set a key of several actors, write `*` for their names, as in nodes.*.policy",
                    origin);
    Edit edit = {tree_parse(text, strlen(text), origin, false, memory, reader->error), memory,
                 reader->error};
    return edit.value && follow(&edit, scenario_of(reader)->resolved, path) &&
           (edit.values ||
            FAIL(reader->error, STATUS_BAD_INPUT, "%s: `*` matches nothing", origin));
}
