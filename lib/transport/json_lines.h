// One end of a stream socket that carries a line of JSON for each message. No call blocks.
#pragma once

#include "lib/core/memory.h"

#include <jansson.h>
#include <stdbool.h>

// Starts zeroed, but for the socket.
typedef struct {
    int socket;
    LIST(char) received, unsent;
    size_t searched; // of the received bytes, for a line's end
} JsonLines;

void json_lines_close(JsonLines *lines);

// Takes in some of what has come. False once the other end has gone.
bool json_lines_receive(JsonLines *lines);

// False if no whole line has come. Otherwise the caller owns the message, which is NULL if the line
// was not JSON.
bool json_lines_next(JsonLines *lines, json_t **message);

// What cannot go at once stays in `unsent`. Both are false once the other end has gone.
bool json_lines_send(JsonLines *lines, const json_t *message);
bool json_lines_flush(JsonLines *lines);
