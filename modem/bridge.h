// Carries bytes between a packet modem and its port, at the line's baud rate.
#pragma once

#include "lib/transport/program.h"

extern const Host modem_bridge;
