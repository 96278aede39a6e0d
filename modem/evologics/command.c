#include "modem/evologics/command.h"

#include "lib/core/memory.h"

#include <ctype.h>
#include <stdio.h>

// A longer payload is refused too, but is not passed over.
enum { SKIPPED_LIMIT_BYTES = 16384, DIGIT_LIMIT = 10 };

bool s2c_read_number(const char *text, unsigned long *number) {
    size_t digits = strspn(text, "0123456789");
    *number = strtoul(text, NULL, 10);
    return digits && digits <= DIGIT_LIMIT && !text[digits];
}

bool s2c_read_heading(const char *text, S2cHeading *heading) {
    char copy[S2C_TEXT_LIMIT_BYTES], *rest = copy;
    snprintf(copy, sizeof copy, "%s", text);
    const char *name = strsep(&rest, ",");
    bool has_extra = strcmp(name, "AT*SENDIM") == 0 || strcmp(name, "AT*SENDIMS") == 0;
    if (!rest || (!has_extra && strcmp(name, "AT*SEND") != 0 && strcmp(name, "AT*SENDPBM") != 0))
        return false;
    *heading = (S2cHeading){S2C_NO_PROTOCOL};
    if (rest[0] == 'p' && rest[1] >= '0' && rest[1] <= '7' && rest[2] == ',') {
        heading->protocol = rest[1] - '0';
        rest += 3;
    }
    if (!s2c_read_number(strsep(&rest, ","), &heading->size) || !rest ||
        !s2c_read_number(strsep(&rest, ","), &heading->destination) || !rest)
        return false;
    if (has_extra)
        snprintf(heading->extra, sizeof heading->extra, "%s", strsep(&rest, ","));
    return rest && !*rest;
}

bool s2c_parse(S2cCommand *command, uint8_t byte) {
    if (command->awaited) {
        if (command->size < sizeof command->payload)
            command->payload[command->size] = byte;
        command->size++;
        command->awaited--;
        return false;
    }
    if (byte == '\r' || byte == '\n')
        return command->length || command->is_spoilt;
    command->is_spoilt |=
        command->has_payload || !isprint(byte) || command->length + 1 == sizeof command->text;
    if (command->is_spoilt)
        return false;
    command->text[command->length++] = (char)byte;
    S2cHeading heading;
    command->has_payload = byte == ',' && s2c_read_heading(command->text, &heading);
    if (command->has_payload && heading.size <= SKIPPED_LIMIT_BYTES)
        command->awaited = heading.size;
    return false;
}
