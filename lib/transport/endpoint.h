// Where the emulator listens: tcp://HOST:PORT. ZeroMQ itself would take port 70000 for 4464 and
// 55x5 for 55, and keeps quiet about a host that it cannot find.
#pragma once

#include "lib/core/error.h"

// To listen, the host may also be an interface or *, and the port * or 0 for any free one.
bool endpoint_check_bind(const char *endpoint, Error *error);
bool endpoint_check_connect(const char *endpoint, Error *error);

// For a checked endpoint: AF_INET if its host has such an address, and otherwise AF_INET6. It gives
// AF_UNSPEC if the host cannot be found.
int endpoint_family(const char *endpoint, Error *error);
