// The keys of `sea`.
#include "lib/scenario/reading.h"

const Field sea_fields[] = {
    {"sound_speed", read_number, MEMBER(Sea, sound_speed_mps), "1500 m/s", UNIT_METRE_PER_SECOND,
     100, 10000, .scriptable = true},
    {"spreading", read_number, MEMBER(Sea, spreading), "1.5", UNIT_NONE, 0, 4, .scriptable = true},
    {"wind", read_number, MEMBER(Sea, wind_mps), "5 m/s", UNIT_METRE_PER_SECOND, 0, 100,
     .scriptable = true},
    {"shipping", read_number, MEMBER(Sea, shipping), "0.5", UNIT_SHARE, 0, 1, .scriptable = true},
    {0},
};
