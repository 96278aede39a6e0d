// The AT commands that a host sends an EvoLogics modem. They end in CR or LF, but a payload may
// hold any byte, so it is read by its length.
#pragma once

#include "modem/evologics/mode.h"

enum { S2C_TEXT_LIMIT_BYTES = 80, S2C_NO_PROTOCOL = -1 };

// Starts zeroed, and zeroing it drops a command that is under way.
typedef struct {
    char text[S2C_TEXT_LIMIT_BYTES]; // up to any payload, with no NUL in it
    size_t length;
    bool is_spoilt;
    size_t size, awaited; // of the payload so far, and what is left of it
    bool has_payload;
    uint8_t payload[S2C_BURST_LIMIT_BYTES]; // or its beginning
} S2cCommand;

// True if this byte ends the command. The caller then zeroes it.
bool s2c_parse(S2cCommand *command, uint8_t byte);

// The fields of an `AT*SEND...` before its payload.
typedef struct {
    int protocol; // or S2C_NO_PROTOCOL
    unsigned long size, destination;
    char extra[S2C_TEXT_LIMIT_BYTES]; // `ack`, `noack` or a time
} S2cHeading;

// False unless the text is the whole of one.
bool s2c_read_heading(const char *text, S2cHeading *heading);

// False unless the text is a whole number, of up to ten digits.
bool s2c_read_number(const char *text, unsigned long *number);
