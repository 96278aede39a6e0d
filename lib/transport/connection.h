// An actor's connection to the channel emulator: joining, repeating what may have been lost, and
// giving up in time.
#pragma once

#include "lib/core/error.h"
#include "lib/transport/keys.h"
#include "proto/seajam.pb-c.h"

typedef struct Connection Connection;

typedef struct {
    const char *endpoint; // tcp://HOST:PORT
    ActorKey key;
    const char *name; // that it claims
    Role role;
    double wait_s; // for the emulator to appear
} ConnectionOptions;

// The options must outlive it.
Connection *connection_open(const ConnectionOptions *options, Error *error);
void connection_close(Connection *connection);

// Waits for a new Wake or a Stop, which is valid until the next call. It also returns, with
// `*message` NULL, when `descriptor` (unless -1) is readable, at the wall time `until_ns`, or on a
// signal. It fails if the emulator refuses the key or falls silent.
bool connection_receive(Connection *connection, int descriptor, int64_t until_ns,
                        const ToActor **message, Error *error);

void connection_answer(Connection *connection, const Plan *plan);
void connection_knock(Connection *connection);
void connection_tell(Connection *connection, const Dialogue *dialogue);
