#include "lib/phy/device.h"

const Device *role_device(Role role) {
    static const Device devices[] = {
        [ROLE__PRIMARY] = {.sends = SENDS_SOUND},
        [ROLE__NODE] = {SENSES_SOUND, SENDS_FRAMES, HEARS_ITS_OWN_KIND},
        [ROLE__JAMMER] = {SENSES_PRIMARIES, SENDS_ANYTHING, HEARS_ALL_FRAMES},
        [ROLE__SNIFFER] = {.samples = true},
        [ROLE__MODEM] = {0}, // each model has its own
    };
    return &devices[role];
}
