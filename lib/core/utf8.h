// A file's name may hold any bytes, and a message may be cut within a letter; but JSON, XML and
// protobuf hold only UTF-8.
#pragma once

#include <jansson.h>

// A copy with U+FFFD for each byte that is no part of a character. The caller frees it.
char *utf8_repair(const char *text);

// The same, as a JSON string. NULL gives NULL.
json_t *utf8_json(const char *text);
