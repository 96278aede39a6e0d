#include "lib/core/utf8.h"

#include "lib/core/memory.h"

#include <stdbool.h>
#include <stdint.h>

static const char replacement[] = "\xef\xbf\xbd";

// The bytes in the first character; 0 if it is malformed, or is one of the two that XML forbids.
static size_t character_size(const unsigned char *text) {
    static const uint32_t least_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (*text < 0x80)
        return 1;
    if (*text < 0xc0 || *text >= 0xf8)
        return 0;
    size_t size = *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    uint32_t code = *text & (0x7f >> size);
    for (size_t i = 1; i < size; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool reserved = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
    return code >= least_code[size] && code <= 0x10ffff && !reserved ? size : 0;
}

char *utf8_repair(const char *text) {
    char *repaired = allocate(strlen(text) + 1, strlen(replacement));
    for (char *end = repaired; *text;) {
        size_t size = character_size((const unsigned char *)text);
        end = size ? mempcpy(end, text, size) : stpcpy(end, replacement);
        text += size ?: 1;
    }
    return repaired;
}

json_t *utf8_json(const char *text) {
    if (!text)
        return NULL;
    char *repaired = utf8_repair(text);
    json_t *string = json_string(repaired);
    free(repaired);
    return string;
}
