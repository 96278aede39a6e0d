// Where the page listens, and whom it lets in.
#pragma once

#include "lib/transport/control.h"

typedef struct {
    int listener;
    char host[256]; // as the URL has it
    unsigned port;
    char secret[SECRET_TEXT_BYTES];
} Door;

// `address` is HOST, HOST:PORT or PORT. The host is loopback, and the port any free one, by
// default.
bool door_open(Door *door, const char *address, Error *error);

// The caller frees it.
char *door_url(const Door *door);

// A request's parts, any of which may be NULL, and the socket that it came on.
typedef struct {
    const char *host, *origin, *secret;
    int socket;
} Visit;

// NULL if it may come in.
const char *door_objection(const Door *door, Visit visit);
