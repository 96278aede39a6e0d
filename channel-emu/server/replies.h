// The emulator's messages that are sent once and not kept.
#pragma once

#include "channel-emu/server/gate.h"

void reply_with(Gate *gate, const Route *route, ToActor message);
// `refusal` is NULL after a complete run.
void reply_stop(Gate *gate, const Route *route, const char *refusal);
void reply_waiting(Gate *gate, const Route *route, const Scenario *scenario);

// How long an answer may be awaited, and how long a peer may be silent.
int64_t answer_limit_ns(const Scenario *scenario);
int64_t silence_limit_ns(const Scenario *scenario);
