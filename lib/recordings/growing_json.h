// A JSON file with two lists that grow, which is valid whenever its writer is killed or its disk
// fills. It takes constant memory, and time in proportion to its length.
#pragma once

#include "lib/core/error.h"

enum { GROWING_LISTS = 2 };

typedef struct GrowingJson GrowingJson;

// `frame` is the text before, between and after the lists' items. The path is borrowed.
GrowingJson *growing_json_create(const char *path, const char *const frame[GROWING_LISTS + 1],
                                 Error *error);

// An item is at most 4,000 bytes of JSON.
bool growing_json_append(GrowingJson *json, unsigned list, const char *item, Error *error);

// Also frees it.
bool growing_json_close(GrowingJson *json, Error *error);
