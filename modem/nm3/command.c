#include "modem/nm3/command.h"

#include "lib/core/memory.h"

#include <ctype.h>

enum { PREFIX_BYTES = 2, ADDRESS = 3, LENGTH = 2 }; // the last two are counts of digits

typedef struct {
    char letter;
    size_t address_digits, length_digits;
} Syntax;

static const Syntax *syntax_of(uint8_t letter) {
    static const Syntax all[] = {{'?'},
                                 {'N'},
                                 {'S'},
                                 {'A', ADDRESS},
                                 {'P', ADDRESS},
                                 {'V', ADDRESS},
                                 {'B', 0, LENGTH},
                                 {'U', ADDRESS, LENGTH},
                                 {'M', ADDRESS, LENGTH},
                                 {'E', ADDRESS, LENGTH}};
    for (size_t i = 0; i < COUNT(all); i++)
        if (all[i].letter == (char)letter)
            return &all[i];
    return NULL;
}

static size_t header_bytes(const Syntax *syntax) {
    return PREFIX_BYTES + syntax->address_digits + syntax->length_digits;
}

static int number(const uint8_t *digits, size_t count) {
    int value = 0;
    for (size_t i = 0; i < count; i++)
        value = 10 * value + digits[i] - '0';
    return value;
}

// The numbers are judged only once the payload is in, or its bytes would be taken for commands.
static bool complete(Nm3Parser *parser, const Syntax *syntax, Nm3Command *command) {
    const uint8_t *digits = parser->bytes + PREFIX_BYTES;
    int address = syntax->address_digits ? number(digits, ADDRESS) : NM3_NO_ADDRESS;
    size_t size = number(digits + syntax->address_digits, syntax->length_digits);
    if (parser->count < header_bytes(syntax) + size)
        return false;
    parser->count = 0;
    bool fits = size >= NM3_PAYLOAD_LEAST_BYTES && size <= NM3_PAYLOAD_MOST_BYTES;
    if (address <= UINT8_MAX && (fits || !syntax->length_digits)) {
        *command = (Nm3Command){syntax->letter, address, size};
        memcpy(command->payload, parser->bytes + header_bytes(syntax), size);
    }
    return true;
}

bool nm3_parse(Nm3Parser *parser, uint8_t byte, Nm3Command *command) {
    if (!parser->count && byte != '$')
        return false;
    parser->bytes[parser->count++] = byte;
    if (parser->count < PREFIX_BYTES)
        return false;

    *command = (Nm3Command){0};
    const Syntax *syntax = syntax_of(parser->bytes[1]);
    if (!syntax ||
        (parser->count > PREFIX_BYTES && parser->count <= header_bytes(syntax) && !isdigit(byte))) {
        parser->count = byte == '$'; // which begins the next command
        return true;
    }
    return parser->count >= header_bytes(syntax) && complete(parser, syntax, command);
}
