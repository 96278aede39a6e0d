// The emulator's socket. It admits only the scenario's keys, and knows an actor by its key alone.
#pragma once

#include "lib/actor/codec.h"
#include "lib/scenario/scenario.h"
#include "lib/transport/keys.h"

typedef struct Gate Gate;

// The way back to one connection.
typedef struct {
    uint8_t id[255];
    size_t size;
} Route;

typedef struct {
    unsigned actor; // the runners of the programs are numbered on from the actors
    Route route;
    const ToChannel *message; // NULL if it is not one well-formed message
} Letter;

// `endpoint` is tcp://ADDRESS:PORT, with * for any free port. The scenario must outlive the gate.
Gate *gate_open(const char *endpoint, const Scenario *scenario, const ChannelKey *key,
                Error *error);
// Gives what has been sent a moment to leave.
void gate_close(Gate *gate);

// With its port filled in.
const char *gate_endpoint(const Gate *gate);

// False at the wall time `until_ns`, or on a signal. The letter is valid until the next call.
bool gate_receive(Gate *gate, int64_t until_ns, Letter *letter);

// Never blocks. What cannot go is dropped, for the actor to ask for again.
void gate_send(Gate *gate, const Route *route, const Packet *packet);

// Answers those who wait to be admitted, and hangs up on connections that are idle in a crowd
// or are feeding it an endless message. Call it many times a second.
void gate_patrol(Gate *gate);
