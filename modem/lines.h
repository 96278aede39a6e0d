// Lines on their way to a modem's host.
#pragma once

#include "lib/core/memory.h"

#include <stdint.h>

// Starts zeroed. Like a serial line, it loses what a host leaves unread for too long, though only
// whole lines.
typedef LIST(uint8_t) HostLines;

// The text, then `size` raw bytes, then CR LF.
void lines_add(HostLines *lines, const void *bytes, size_t size, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// Moves all of `from` to the end of `lines`.
void lines_take(HostLines *lines, HostLines *from);
