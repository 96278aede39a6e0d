// A virtual NM3 modem, between its host's serial line and the water. It does no I/O.
#pragma once

#include "lib/actor/actor.h"
#include "modem/lines.h"

typedef struct Nm3 Nm3;

extern const Behaviour nm3_behaviour;

// The actor must have had its first Wake.
Nm3 *nm3_of(Actor *actor);

// Takes bytes from the host.
void nm3_input(Nm3 *modem, const uint8_t *bytes, size_t size);

// What is ready for the host. The caller drops what it has passed on.
HostLines *nm3_output(Nm3 *modem);

bool nm3_is_mid_command(const Nm3 *modem);
// The host has paused for too long in the middle of a command.
void nm3_give_up_command(Nm3 *modem);

// The host has closed the port. Its packets still go out, but the next host gets none of its
// replies.
void nm3_hang_up(Nm3 *modem);

// It has a command to start, for which it must be woken.
bool nm3_wants_waking(const Nm3 *modem);
