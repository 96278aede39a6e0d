// Writes a Tree as YAML.
#include "lib/options/tree.h"

#include <string.h>
#include <strings.h>
#include <yaml.h>

static int add_text(yaml_document_t *document, const char *text) {
    bool reads_as_null = !*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0;
    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, -1,
                                    reads_as_null ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                                  : YAML_ANY_SCALAR_STYLE);
}

static int add_tree(yaml_document_t *document, const Tree *tree) {
    if (tree->kind == TREE_NULL)
        return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)"null", -1,
                                        YAML_PLAIN_SCALAR_STYLE);
    if (tree->kind == TREE_TEXT)
        return add_text(document, tree->text);
    if (tree->kind == TREE_LIST) {
        bool of_maps = tree->first && tree->first->kind == TREE_MAP;
        int list = yaml_document_add_sequence(
            document, NULL, of_maps ? YAML_BLOCK_SEQUENCE_STYLE : YAML_FLOW_SEQUENCE_STYLE);
        EACH_CHILD (child, tree)
            yaml_document_append_sequence_item(document, list, add_tree(document, child));
        return list;
    }
    int map = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
    EACH_CHILD (child, tree) {
        int key = add_text(document, child->key);
        yaml_document_append_mapping_pair(document, map, key, add_tree(document, child));
    }
    return map;
}

char *tree_format(const Tree *tree) {
    char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    yaml_document_t document;
    yaml_document_initialize(&document, NULL, NULL, NULL, true, true);
    add_tree(&document, tree);

    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_file(&emitter, file);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, 100);
    yaml_emitter_dump(&emitter, &document);
    yaml_emitter_close(&emitter);
    yaml_emitter_delete(&emitter);
    fclose(file);
    return text;
}
