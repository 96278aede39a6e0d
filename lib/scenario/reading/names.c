// Names become file names, service names and the steps of dotted paths.
#include "lib/scenario/reading/reading.h"

#include <ctype.h>

bool is_name(const char *text, size_t length) {
    return strspn(text, NAME_LETTERS) == length && length <= NAME_LIMIT &&
           isalnum((unsigned char)*text);
}

bool check_entry_name(Reader *reader, const Tree *entry) {
    return is_name(entry->key, strlen(entry->key)) ||
           BLAME(entry, reader->error,
                 "a name has up to %d ASCII letters, digits, `-` and `_`, and begins with a "
                 "letter or a digit",
                 NAME_LIMIT);
}
