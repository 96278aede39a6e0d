// Builds a Tree from libyaml's events.
#include "lib/options/tree.h"

#include "lib/core/memory.h"

#include <ctype.h>
#include <search.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

typedef struct {
    const char *name;
    const Tree *tree;
    size_t nodes, depth;
} Anchor;

typedef struct {
    yaml_parser_t yaml;
    yaml_event_t event;
    const char *text;
    size_t size;
    Tree here; // where the current event is, for messages
    bool has_lines;
    size_t nodes, deepest;
    size_t digits_end; // where the latest scalar ended, if it ended in a digit
    void *anchors;     // a tsearch tree of Anchor
    Arena *arena;
    Error *error;
} Parser;

static int compare_anchors(const void *a, const void *b) {
    return strcmp(((const Anchor *)a)->name, ((const Anchor *)b)->name);
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const Tree *)a)->key, ((const Tree *)b)->key);
}

static void leave_to_arena(void *node) {
    (void)node;
}

static bool syntax_error(Parser *parser) {
    const yaml_parser_t *yaml = &parser->yaml;
    size_t line = yaml->problem_mark.line + 1;
    const char *advice = "";
    if (yaml->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < yaml->problem_offset && i < parser->size; i++)
            line += parser->text[i] == '\n';
        advice = "; save the file as UTF-8 text";
    } else if (yaml->buffer.pointer && *yaml->buffer.pointer == '\t') {
        advice = "; indent with spaces, not tabs";
    } else if (yaml->buffer.pointer && *yaml->buffer.pointer == '`') {
        advice = "; remove the backticks, which are Markdown's";
    } else if (memmem(parser->text, parser->size, ":\u00a0", strlen(":\u00a0"))) {
        advice = "; the file has a no-break space after a colon, where YAML needs a plain one";
    }
    parser->here.line = parser->has_lines ? line : 0;
    return BLAME(&parser->here, parser->error, "not valid YAML: %s%s%s%s", yaml->problem,
                 yaml->context ? " " : "", yaml->context ? yaml->context : "", advice);
}

static bool next_event(Parser *parser) {
    yaml_event_delete(&parser->event);
    if (!yaml_parser_parse(&parser->yaml, &parser->event))
        return syntax_error(parser);
    parser->here.line = parser->has_lines ? parser->event.start_mark.line + 1 : 0;
    return true;
}

static bool count_nodes(Parser *parser, size_t nodes, size_t depth) {
    parser->nodes += nodes;
    parser->deepest = depth > parser->deepest ? depth : parser->deepest;
    if (depth > TREE_DEPTH_LIMIT)
        return BLAME(&parser->here, parser->error, "nested deeper than the limit of %d levels",
                     TREE_DEPTH_LIMIT);
    return parser->nodes <= TREE_NODE_LIMIT ||
           BLAME(&parser->here, parser->error,
                 "more than the limit of %d values, with aliases expanded", TREE_NODE_LIMIT);
}

static bool parse_node(Parser *parser, Tree *tree, size_t depth);

static bool parse_scalar(Parser *parser, Tree *tree) {
    const yaml_event_t *event = &parser->event;
    const char *text = (const char *)event->data.scalar.value;
    size_t length = event->data.scalar.length;
    if (strlen(text) != length)
        return BLAME(&parser->here, parser->error, "text cannot hold a NUL");
    bool plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (plain && (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0))
        return true;
    tree->kind = TREE_TEXT;
    tree->text = arena_format(parser->arena, "%s", text);
    tree->after_bare_comma = isdigit((unsigned char)*text) && parser->digits_end &&
                             event->start_mark.index == parser->digits_end + 1;
    bool ends_in_digit = length && isdigit((unsigned char)text[length - 1]);
    parser->digits_end = ends_in_digit ? event->end_mark.index : 0;
    return true;
}

static bool parse_list(Parser *parser, Tree *list, size_t depth) {
    list->kind = TREE_LIST;
    while (next_event(parser)) {
        if (parser->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        tree_append(list, NULL, tree_create(TREE_NULL, NULL, &parser->here, parser->arena));
        if (!parse_node(parser, list->last, depth + 1))
            return false;
    }
    return false;
}

// Gives the map those keys of `source` that it lacks.
static bool merge(Parser *parser, Tree *map, void **keys, const Tree *source) {
    if (source->kind == TREE_NULL || source->kind == TREE_TEXT)
        return BLAME(source, parser->error, "`<<` takes a mapping, or a list of them");
    EACH_CHILD (child, source) {
        if (source->kind == TREE_LIST) {
            if (!merge(parser, map, keys, child))
                return false;
        } else if (!tfind(child, keys, compare_keys)) {
            tree_append(map, child->key, tree_copy(child, parser->arena));
            tsearch(map->last, keys, compare_keys);
        }
    }
    return true;
}

static bool parse_entry(Parser *parser, Tree *map, void **keys, size_t depth) {
    Tree *entry = tree_create(TREE_NULL, NULL, &parser->here, parser->arena);
    Tree *key = tree_create(TREE_NULL, NULL, &parser->here, parser->arena);
    if (!parse_node(parser, key, depth + 1))
        return false;
    if (key->kind != TREE_TEXT)
        return BLAME(key, parser->error, "a key must be a name");
    tree_append(map, key->text, entry);
    if (!next_event(parser) || !parse_node(parser, entry, depth + 1))
        return false;
    if (key->after_bare_comma && entry->kind == TREE_NULL)
        return BLAME(map, parser->error, "`,%.40s` looks like a decimal comma; write a point",
                     key->text);
    const Tree *first = *(Tree **)tsearch(entry, keys, compare_keys);
    return first == entry ||
           BLAME(entry, parser->error, "duplicate key; it is first on line %zu", first->line);
}

static bool parse_map(Parser *parser, Tree *map, size_t depth) {
    map->kind = TREE_MAP;
    void *keys = NULL;
    bool parsed = next_event(parser);
    while (parsed && parser->event.type != YAML_MAPPING_END_EVENT)
        parsed = parse_entry(parser, map, &keys, depth) && next_event(parser);
    const Tree *merged = tree_get(map, "<<");
    if (parsed && merged) {
        tree_remove(map, "<<");
        parsed = merge(parser, map, &keys, merged);
    }
    tdestroy(keys, leave_to_arena);
    return parsed;
}

static bool expand_alias(Parser *parser, Tree *tree, size_t depth) {
    Anchor wanted = {(const char *)parser->event.data.alias.anchor};
    Anchor **found = tfind(&wanted, &parser->anchors, compare_anchors);
    if (!found)
        return BLAME(tree, parser->error, "no anchor `&%.40s` ends before this", wanted.name);
    const Anchor *anchor = *found;
    if (!count_nodes(parser, anchor->nodes, depth + anchor->depth))
        return false;
    tree->kind = anchor->tree->kind;
    tree->text = anchor->tree->text;
    EACH_CHILD (child, anchor->tree)
        tree_append(tree, child->key, tree_copy(child, parser->arena));
    return true;
}

// Fills in `tree` from the node that begins at the current event.
static bool parse_node(Parser *parser, Tree *tree, size_t depth) {
    const yaml_event_t *event = &parser->event;
    if (event->type == YAML_ALIAS_EVENT)
        return expand_alias(parser, tree, depth);

    // Scalars, sequences and mappings all begin with an anchor and a tag.
    const char *name = (const char *)event->data.scalar.anchor;
    const char *tag = (const char *)event->data.scalar.tag;
    if (tag && !strstr(tag, "tag:yaml.org,2002:"))
        return BLAME(tree, parser->error, "unknown tag `%.40s`", tag);
    name = name ? arena_format(parser->arena, "%s", name) : NULL;

    size_t nodes_before = parser->nodes, deepest_before = parser->deepest;
    parser->deepest = 0;
    if (!count_nodes(parser, 1, depth) ||
        !(event->type == YAML_SCALAR_EVENT           ? parse_scalar(parser, tree)
          : event->type == YAML_SEQUENCE_START_EVENT ? parse_list(parser, tree, depth)
                                                     : parse_map(parser, tree, depth)))
        return false;
    if (name) {
        Anchor *anchor = ARENA_ARRAY(parser->arena, Anchor, 1);
        *anchor = (Anchor){name, tree, parser->nodes - nodes_before, parser->deepest - depth};
        **(Anchor **)tsearch(anchor, &parser->anchors, compare_anchors) = *anchor;
    }
    return count_nodes(parser, 0, deepest_before);
}

// An empty document before or after the real one, as a stray `---` makes, is harmless.
static bool parse_documents(Parser *parser, Tree **root) {
    while (next_event(parser)) {
        if (parser->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (parser->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        if (!next_event(parser))
            return false;
        Tree *document = tree_create(TREE_NULL, NULL, &parser->here, parser->arena);
        if (!parse_node(parser, document, 0))
            return false;
        if ((*root)->kind == TREE_NULL)
            *root = document;
        else if (document->kind != TREE_NULL)
            return BLAME(document, parser->error, "a second YAML document; a file holds one");
    }
    return false;
}

Tree *tree_parse(const char *text, size_t size, const char *origin, bool has_lines, Arena *arena,
                 Error *error) {
    Parser parser = {.text = text,
                     .size = size,
                     .here.origin = origin,
                     .has_lines = has_lines,
                     .arena = arena,
                     .error = error};
    yaml_parser_initialize(&parser.yaml);
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)text, size);
    Tree *root = tree_create(TREE_NULL, NULL, &parser.here, arena);
    bool parsed = parse_documents(&parser, &root);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.yaml);
    tdestroy(parser.anchors, leave_to_arena);
    return parsed ? root : NULL;
}
