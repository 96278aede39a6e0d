// The Blueprint SeaTrac X150 in the water. docs/frames.md has the layout of its payloads.
#pragma once

#include "modem/driver.h"

enum {
    SEATRAC_BAUD = 115200,
    SEATRAC_DATA_LIMIT_BYTES = 31,
    SEATRAC_LEAD_BYTES = 4, // before the data: the id of the command, the type, and a depth in dm
    SEATRAC_EVERYONE = 0,
    SEATRAC_HIGHEST_ADDRESS = 15,
};

extern const Mode seatrac_mode;
extern const Device seatrac_device;
extern const Driver seatrac_driver;
