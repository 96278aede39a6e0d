// A node's UDP ports: datagrams come in at `udp_in`, and those from the sea go out to `udp_out`.
#pragma once

#include "lib/transport/program.h"

extern const Host udp_host;
