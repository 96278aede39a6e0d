// The commands that a host sends an NM3 modem. They have no terminator, and a payload may hold any
// byte, so they are parsed by length.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    NM3_PAYLOAD_LEAST_BYTES = 2,
    NM3_PAYLOAD_MOST_BYTES = 64,
    NM3_TIME_DIGITS = 14,
    // The longest that can be written.
    NM3_COMMAND_MOST_BYTES = sizeof "$U00099T" - 1 + 99 + NM3_TIME_DIGITS,
    NM3_NONE = -1,
};

typedef struct {
    const char *name; // after the `$`, such as "P" or "XTE"; NULL if the command is invalid
    int address;      // or NM3_NONE
    size_t size;      // 0 if it takes no payload
    uint8_t payload[NM3_PAYLOAD_MOST_BYTES];
    int64_t time_us; // at which to send it, or NM3_NONE
} Nm3Command;

// Starts zeroed.
typedef struct {
    uint8_t bytes[NM3_COMMAND_MOST_BYTES];
    size_t count; // 0 between commands
} Nm3Parser;

// True if this byte ends a command, valid or not.
bool nm3_parse(Nm3Parser *parser, uint8_t byte, Nm3Command *command);

// The command is whole, unless a time follows.
bool nm3_may_end(const Nm3Parser *parser);

// Ends the command that is under way, valid or not.
Nm3Command nm3_end(Nm3Parser *parser);
