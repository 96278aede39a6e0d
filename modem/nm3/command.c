#include "modem/nm3/command.h"

#include "lib/core/memory.h"

#include <ctype.h>

enum { ADDRESS = 3, LENGTH = 2 }; // counts of digits

typedef struct {
    const char *name;
    size_t address_digits, length_digits;
    bool may_be_timed;
} Syntax;

// The first whose name agrees with the bytes so far.
static const Syntax *syntax_of(const Nm3Parser *parser) {
    static const Syntax all[] = {{"?"},
                                 {"N"},
                                 {"S"},
                                 {"XTE"},
                                 {"XTD"},
                                 {"XTC"},
                                 {"XTG"},
                                 {"A", ADDRESS},
                                 {"P", ADDRESS},
                                 {"V", ADDRESS},
                                 {"CM", ADDRESS},
                                 {"CC", ADDRESS},
                                 {"B", 0, LENGTH, true},
                                 {"U", ADDRESS, LENGTH, true},
                                 {"M", ADDRESS, LENGTH, true},
                                 {"E", ADDRESS, LENGTH}};
    for (const Syntax *syntax = all; parser->count && syntax < all + COUNT(all); syntax++)
        if (memcmp(syntax->name, parser->bytes + 1, strnlen(syntax->name, parser->count - 1)) == 0)
            return syntax;
    return NULL;
}

static size_t name_end(const Syntax *syntax) {
    return 1 + strlen(syntax->name);
}

static size_t header_end(const Syntax *syntax) {
    return name_end(syntax) + syntax->address_digits + syntax->length_digits;
}

static int64_t number(const uint8_t *digits, size_t count) {
    int64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = 10 * value + digits[i] - '0';
    return value;
}

// Until the header is in, this is no less than the bytes so far.
static size_t payload_end(const Nm3Parser *parser, const Syntax *syntax) {
    size_t end = header_end(syntax);
    return parser->count < end
               ? end
               : end + number(parser->bytes + end - syntax->length_digits, syntax->length_digits);
}

bool nm3_may_end(const Nm3Parser *parser) {
    const Syntax *syntax = syntax_of(parser);
    return syntax && parser->count == payload_end(parser, syntax);
}

// The numbers are judged only once the payload is in, or its bytes would be taken for commands.
Nm3Command nm3_end(Nm3Parser *parser) {
    const Nm3Parser ended = *parser;
    const Syntax *syntax = syntax_of(&ended);
    size_t end = syntax ? payload_end(&ended, syntax) : 0;
    bool is_timed = ended.count == end + 1 + NM3_TIME_DIGITS;
    parser->count = 0;
    if (!syntax || (ended.count != end && !is_timed))
        return (Nm3Command){0};
    Nm3Command command = {
        syntax->name,
        syntax->address_digits ? (int)number(ended.bytes + name_end(syntax), ADDRESS) : NM3_NONE,
        end - header_end(syntax),
        .time_us = is_timed ? number(ended.bytes + end + 1, NM3_TIME_DIGITS) : NM3_NONE};
    bool fits = command.size >= NM3_PAYLOAD_LEAST_BYTES && command.size <= NM3_PAYLOAD_MOST_BYTES;
    if (command.address > UINT8_MAX || (syntax->length_digits && !fits))
        return (Nm3Command){0};
    memcpy(command.payload, ended.bytes + header_end(syntax), command.size);
    return command;
}

static bool belongs(Nm3Parser parser, uint8_t byte) {
    const Syntax *syntax = syntax_of(&parser);
    size_t place = parser.count, end = payload_end(&parser, syntax);
    parser.bytes[parser.count++] = byte;
    return place < name_end(syntax)     ? syntax_of(&parser) != NULL
           : place < header_end(syntax) ? isdigit(byte)
           : place == end               ? byte == 'T'
                                        : place < end || isdigit(byte);
}

bool nm3_parse(Nm3Parser *parser, uint8_t byte, Nm3Command *command) {
    if (!parser->count || !belongs(*parser, byte)) {
        bool ends = parser->count > 0;
        if (ends)
            *command = nm3_end(parser);
        parser->bytes[0] = byte;
        parser->count = byte == '$';
        return ends;
    }
    parser->bytes[parser->count++] = byte;
    const Syntax *syntax = syntax_of(parser);
    if (parser->count <
        payload_end(parser, syntax) + (syntax->may_be_timed ? 1 + NM3_TIME_DIGITS : 0))
        return false;
    *command = nm3_end(parser);
    return true;
}
