// The live changes for one slot, as an item of `script`.
#pragma once

#include "lib/options/tree.h"
#include "lib/options/values.h"

#include <jansson.h>

// In messages, where a file's name would stand.
#define PROPOSAL_ORIGIN "refused"

typedef struct {
    int64_t slot;
    char *text;    // YAML: a list of that one item
    size_t values; // in the text, as TREE_NODE_LIMIT counts them
    Warnings warnings;
    Arena memory;
} Proposal;

// Gives the `set` of the text `waiting`, which may be NULL, with `settings` added. A setting's
// value is YAML in a string, or any other JSON. It takes the place of an earlier one for the same
// path.
Tree *proposal_draft(Proposal *proposal, const char *waiting, json_t *settings, Error *error);

// Fills in the text and its count of values.
void proposal_write(Proposal *proposal, Tree *set);
void proposal_release(Proposal *proposal);

// The `set` in a proposal's text.
Tree *proposal_set(const char *text, Arena *memory);
