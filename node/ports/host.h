// A node's ports: datagrams come in at `udp_in` or its `tun`, and those from the sea go out there.
#pragma once

#include "lib/transport/program.h"

extern const Host node_ports;
