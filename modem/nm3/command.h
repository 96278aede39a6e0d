// The commands that a host sends an NM3 modem. They have no terminator, and a payload may hold any
// byte, so they are parsed by length.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    NM3_PAYLOAD_LEAST_BYTES = 2,
    NM3_PAYLOAD_MOST_BYTES = 64,
    NM3_COMMAND_MOST_BYTES = sizeof "$U00099" - 1 + 99, // the longest that can be written
    NM3_NO_ADDRESS = -1,
};

typedef struct {
    char letter; // after the `$`; 0 if the command is invalid
    int address; // or NM3_NO_ADDRESS
    size_t size; // 0 if it takes no payload
    uint8_t payload[NM3_PAYLOAD_MOST_BYTES];
} Nm3Command;

// Starts zeroed, and zeroing it drops a command that is under way.
typedef struct {
    uint8_t bytes[NM3_COMMAND_MOST_BYTES];
    size_t count; // 0 between commands
} Nm3Parser;

// True if this byte ends a command, valid or not.
bool nm3_parse(Nm3Parser *parser, uint8_t byte, Nm3Command *command);
