// The hops that a network's frames took, and how long its packets were on the way.
#pragma once

#include "lib/core/error.h"

#include <jansson.h>

// Reads the folder's trace. The picture is NULL if the summary has no `field` of nodes to draw.
bool network_picture_load(const char *folder, const json_t *summary, json_t **picture,
                          Error *error);
