#include "lib/options/tree.h"

#include <stdarg.h>
#include <string.h>

Tree *tree_get(const Tree *map, const char *key) {
    if (map->kind == TREE_MAP)
        EACH_CHILD (child, map)
            if (strcmp(child->key, key) == 0)
                return child;
    return NULL;
}

size_t tree_count_values(const Tree *tree) {
    size_t count = 1 + (tree->key != NULL);
    EACH_CHILD (child, tree)
        count += tree_count_values(child);
    return count;
}

Tree *tree_create(TreeKind kind, const char *text, const Tree *beside, Arena *arena) {
    Tree *tree = ARENA_ARRAY(arena, Tree, 1);
    *tree = (Tree){.kind = kind, .text = text, .origin = beside->origin, .line = beside->line};
    return tree;
}

Tree *tree_copy(const Tree *tree, Arena *arena) {
    Tree *copy = tree_create(tree->kind, tree->text, tree, arena);
    copy->after_bare_comma = tree->after_bare_comma;
    EACH_CHILD (child, tree)
        tree_append(copy, child->key, tree_copy(child, arena));
    return copy;
}

void tree_append(Tree *parent, const char *key, Tree *child) {
    child->key = key;
    child->parent = parent;
    child->next = NULL;
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->count++;
}

// Rebuilds the map with `value`, or nothing, in the place of `old`.
static void replace(Tree *map, const Tree *old, Tree *value) {
    Tree *child = map->first;
    map->first = map->last = NULL;
    map->count = 0;
    for (Tree *next; child; child = next) {
        next = child->next;
        if (child != old || value)
            tree_append(map, child->key, child == old ? value : child);
    }
}

void tree_put(Tree *map, const char *key, Tree *value) {
    const Tree *old = tree_get(map, key);
    if (old)
        replace(map, old, value);
    else
        tree_append(map, key, value);
}

void tree_put_text(Tree *map, Arena *arena, const char *key, const char *text) {
    tree_put(map, key, tree_create(TREE_TEXT, text, map, arena));
}

void tree_remove(Tree *map, const char *key) {
    replace(map, tree_get(map, key), NULL);
}

// Returns whether it printed anything.
static bool print_path(FILE *file, const Tree *tree) {
    if (!tree->parent)
        return false;
    bool nested = print_path(file, tree->parent);
    if (tree->key)
        fprintf(file, "%s%.80s", nested ? "." : "", tree->key);
    return nested || tree->key;
}

void tree_blame(const Tree *tree, Error *error, const char *format, ...) {
    *error = (Error){STATUS_BAD_INPUT};
    FILE *file = fmemopen(error->text, sizeof error->text - 1, "w");
    fprintf(file, tree->line ? "%s:%zu: " : "%s: ", tree->origin, tree->line);
    if (print_path(file, tree))
        fputs(": ", file);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    fclose(file);
}
