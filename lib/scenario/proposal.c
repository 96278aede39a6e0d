#include "lib/scenario/proposal.h"

enum { PATH_LIMIT = 20000, PATH_LIMIT_BYTES = 200 };

static Tree *create(TreeKind kind, Arena *memory) {
    return tree_create(kind, NULL, &(Tree){.origin = PROPOSAL_ORIGIN}, memory);
}

Tree *proposal_set(const char *text, Arena *memory) {
    Tree *list = tree_parse(text, strlen(text), PROPOSAL_ORIGIN, false, memory, &(Error){0});
    Tree *set = tree_get(list->first, "set");
    set->parent = NULL; // so that a message names only the path
    return set;
}

// A map stands for a setting of each of its keys.
static bool put(Tree *set, const char *path, Tree *value, Arena *memory, Error *error) {
    if (set->count == PATH_LIMIT || strlen(path) > PATH_LIMIT_BYTES)
        return BLAME(set, error, "more than the limit of %d paths in a slot, or of %d bytes in one",
                     PATH_LIMIT, PATH_LIMIT_BYTES);
    if (value->kind != TREE_MAP || !value->count) {
        if (tree_get(set, path))
            tree_remove(set, path);
        tree_append(set, path, tree_copy(value, memory));
        return true;
    }
    EACH_CHILD (child, value)
        if (!put(set, arena_format(memory, "%s.%s", path, child->key), child, memory, error))
            return false;
    return true;
}

static bool put_setting(Tree *set, const char *path, const json_t *value, Arena *memory,
                        Error *error) {
    char *text = json_is_string(value)
                     ? text_format("%s", json_string_value(value))
                     : json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    const char *origin = arena_format(memory, PROPOSAL_ORIGIN ": %.100s", path);
    Tree *tree = (*path && *text) || BLAME(set, error, "write KEY=VALUE")
                     ? tree_parse(text, strlen(text), origin, false, memory, error)
                     : NULL;
    free(text);
    return tree && put(set, arena_format(memory, "%s", path), tree, memory, error);
}

static void claim(Tree *tree) {
    tree->origin = PROPOSAL_ORIGIN;
    EACH_CHILD (child, tree)
        claim(child);
}

Tree *proposal_draft(Proposal *proposal, const char *waiting, json_t *settings, Error *error) {
    Arena *memory = &proposal->memory;
    Tree *set = waiting ? proposal_set(waiting, memory) : create(TREE_MAP, memory);
    if (!json_object_size(settings)) {
        tree_blame(set, error, "it sets nothing");
        return NULL;
    }
    const char *path;
    json_t *value;
    json_object_foreach (settings, path, value)
        if (!put_setting(set, path, value, memory, error))
            return NULL;
    claim(set);
    return set;
}

void proposal_write(Proposal *proposal, Tree *set) {
    Arena *memory = &proposal->memory;
    Tree *list = create(TREE_LIST, memory), *item = create(TREE_MAP, memory);
    tree_append(list, NULL, item);
    tree_put_text(item, memory, "slot", arena_format(memory, "%ld", (long)proposal->slot));
    tree_put_text(item, memory, "live", "true");
    tree_append(item, "set", set);
    proposal->text = tree_format(list);
    proposal->values = tree_count_values(item);
}

void proposal_release(Proposal *proposal) {
    free(proposal->text);
    free(proposal->warnings.items);
    arena_release(&proposal->memory);
}
