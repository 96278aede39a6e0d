// The impulse response that `$CM` and `$CC` give.
#pragma once

#include "modem/lines.h"
#include "proto/seajam.pb-c.h"

#include <stdbool.h>

// Adds its count and its values, as the modem's correlator would see those paths.
void nm3_add_impulse_response(HostLine *line, const Measurement *measured, bool is_complex);
