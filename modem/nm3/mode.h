// The NM3 in the water.
#pragma once

#include "lib/phy/device.h"

extern const Mode nm3_mode;
extern const Device nm3_device;
