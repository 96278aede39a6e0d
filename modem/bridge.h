// Carries bytes between a virtual modem and its port.
#pragma once

#include "lib/transport/program.h"

extern const Host modem_bridge;
