// Short ways to read a JSON object, and to write one for people.
#pragma once

#include <jansson.h>

// 0 if the member is no number.
static inline double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

// NULL if the member is no text.
static inline const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

// Indented, and with a last newline. It is a FileWriter.
static inline void json_write_indented(FILE *file, const void *json) {
    json_dumpf(json, file, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    fputc('\n', file);
}
