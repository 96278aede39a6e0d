#include "modem/lines.h"

#include <stdarg.h>
#include <stdio.h>

enum { LIMIT_BYTES = 1 << 16 };

static void append(HostLines *lines, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        *APPEND(*lines) = ((const uint8_t *)bytes)[i];
}

void lines_add(HostLines *lines, const void *bytes, size_t size, const char *format, ...) {
    if (lines->count > LIMIT_BYTES)
        return;
    char text[32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    append(lines, text, strlen(text));
    append(lines, bytes, size);
    append(lines, "\r\n", 2);
}

void lines_take(HostLines *lines, HostLines *from) {
    if (lines->count <= LIMIT_BYTES)
        append(lines, from->items, from->count);
    from->count = 0;
}
