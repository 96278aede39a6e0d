// A sound-speed profile from a cast: Sea-Bird's .cnv, CastAway's or RBR's text, or plain columns.
#pragma once

#include "lib/acoustics/profile.h"
#include "lib/core/error.h"

enum { CAST_LIMIT_BYTES = 256 << 20 };

// Of water anywhere in the sea.
#define SLOWEST_WATER_MPS 1300.0
#define FASTEST_WATER_MPS 1800.0

// `account` says what it read and dropped. Both live in the arena. It cuts the text into pieces.
bool cast_parse(char *text, size_t size, Profile *profile, const char **account, Arena *arena,
                Error *error);
