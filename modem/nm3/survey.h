// The modem's measurements of the sound around it: `$N`, the noise, and `$S`, the spectrum.
#pragma once

#include "lib/actor/actor.h"
#include "modem/lines.h"

// Orders the senses for the command with this letter, and gives the time at which they end.
int64_t survey_begin(Actor *actor, char letter, int64_t start_ns);

// Adds the reply, if this Wake holds the readings.
void survey_report(const Wake *wake, HostLines *lines);
