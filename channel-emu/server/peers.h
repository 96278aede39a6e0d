// Who has joined, whose answer is awaited, and who has been lost. It turns the messages that come
// through the socket into calls on the emulator.
#pragma once

#include "channel-emu/output/run.h"
#include "channel-emu/server/socket.h"

// In real time, how long after a Wake the answer of an external actor still counts as prompt.
#define PATIENCE_NS INT64_C(1500000)

typedef enum { PEER_EXPECTED, PEER_JOINED, PEER_LOST, PEER_DISMISSED } PeerState;

typedef struct {
    PeerState state;
    uint64_t session;
    RoutingId route;
    int64_t heard_wall_ns;

    Encoded wake; // the latest, kept in case it must go again
    uint64_t turn;
    int64_t woken_wall_ns; // 0 unless its answer is awaited
    bool holds_clock;      // time stands still until that answer

    uint64_t rival_session; // another process that has come with the same key
    int64_t rival_wall_ns, burst_wall_ns;
    unsigned burst, losses;
} Peer;

typedef struct {
    Run *run;
    ServerSocket *socket;
    Peer *items;     // one for each actor
    size_t expected; // peers yet to join for the first time
    size_t holding;  // peers that hold the clock
    size_t awaited;  // peers that owe an answer, whether they hold it or not
} Peers;

Peers peers_create(Run *run, ServerSocket *socket);
void peers_release(Peers *peers);

// Those that return false do so because a loss has failed the run.

// Sends a due actor its Wake. In real time, an external actor does not hold the clock.
void peers_wake(Peers *peers, unsigned actor);

bool peers_read(Peers *peers, const Received *received, Error *error);

// Lets virtual time catch up with the wall clock, short of the next event. What an actor then asks
// for is judged by when it really came.
void peers_catch_up(Peers *peers, int64_t wall_ns);

// Loses the actors that have been silent, or have owed an answer, past the deadline.
bool peers_check_deadlines(Peers *peers, Error *error);

// Time in which the emulator itself stood still counts against nobody.
void peers_forgive(Peers *peers, int64_t stall_ns);

// `cause` completes a sentence that begins with the actor's name.
bool peers_lose(Peers *peers, unsigned actor, const char *cause, Error *error);

// In place of peers_read() once the run is over: it keeps the actor there until it is dismissed.
void peers_hold(Peers *peers, const Received *received);

// Tells the actor to leave. `failure` is NULL after a complete run.
void peers_dismiss(Peers *peers, unsigned actor, const char *failure);
