// The way in to a real-time run: a Unix socket in its results folder, and a key beside it. So it
// opens no port, and reaches into a container. docs/protocol.md has the messages.
#pragma once

#include "lib/core/error.h"
#include "lib/transport/json_lines.h"

#include <limits.h>

#define CONTROL_SOCKET_NAME "_control.sock"
#define CONTROL_KEY_NAME "_control.key"

enum { SECRET_TEXT_BYTES = 33, CONTROL_REQUEST_LIMIT_BYTES = 1 << 20 };

// 128 random bits, in hexadecimal.
void secret_draw(char secret[SECRET_TEXT_BYTES]);
// In a time that tells nothing of the secret. `given` may be NULL.
bool secret_matches(const char secret[SECRET_TEXT_BYTES], const char *given);

// Makes the socket and the key, for this user alone. Gives the listening descriptor, or -1.
int control_listen(const char *folder, const char secret[SECRET_TEXT_BYTES], Error *error);
void control_remove(const char *folder);

typedef struct {
    JsonLines lines;
    char secret[SECRET_TEXT_BYTES];
    char folder[PATH_MAX]; // where the run was found
} ControlLine;

// Connects to the run whose results are in the folder.
bool control_dial(const char *folder, ControlLine *line, Error *error);
// The same or, if the folder is no run's, to the one that is going up to two levels under it.
bool control_seek(const char *folder, ControlLine *line, Error *error);

// Sends {key: SECRET, `verb`: `argument`}, and takes the argument over.
bool control_send(ControlLine *line, const char *verb, json_t *argument);

// Waits for the next message, which the caller owns. NULL if the run has gone or does not answer.
json_t *control_await(ControlLine *line, Error *error);
