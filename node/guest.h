// The policy of a node that has a guest to choose for it.
#pragma once

#include "node/policy.h"

extern const Policy guest_policy;

// Where a peer that hears one channel listens in the slot. The node must have somebody to send to.
unsigned guest_meeting_channel(const Actor *actor, int64_t slot);
