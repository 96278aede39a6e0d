// A serial device in a program's container, for a modem in another. It is connected to the modem's
// TCP port for as long as the program has it open.
#pragma once

#include "lib/transport/address.h"
#include "lib/transport/port.h"

// Any user may write there, in any container.
#define TERMINAL_PATH "/dev/shm/%s.tty"

typedef struct {
    Port *device;
    Address modem;
    int socket;        // or -1
    const char *alias; // another name for the device
    int alias_failure; // an errno
} Terminal;

// `text` is NAME=HOST:PORT=ALIAS, and is taken apart.
bool terminal_open(Terminal *terminal, char *text, Error *error);
void terminal_close(Terminal *terminal);

// Call it every few milliseconds.
void terminal_relay(Terminal *terminal);
