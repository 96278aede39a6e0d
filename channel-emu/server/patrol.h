// Watches the TCP connections under the gate's socket, which ZeroMQ accepts and buffers without
// limit, and hangs up on those that would use up the emulator's descriptors or memory.
#pragma once

#include "lib/core/memory.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t serial; // in the order of coming, from 1; 0 if it is closed or has been hung up on
    bool proven;     // it has delivered a message, and so holds an actor's key
    bool delivered;  // since the last round
    uint64_t bytes_at_delivery;
} Line;

typedef struct {
    void *monitor; // a ZeroMQ socket that has news whenever a connection comes or goes
    size_t most_lines, open_lines;
    uint64_t last_serial;
    LIST(Line) lines; // by descriptor
} Patrol;

// Start it before the socket is bound, and stop it before the socket is closed.
Patrol patrol_start(void *context, void *socket, size_t most_lines);
void patrol_stop(Patrol *patrol, void *socket);

// Reads the monitor. Past `most_lines`, it hangs up on the oldest that have delivered nothing.
void patrol_note_lines(Patrol *patrol);

void patrol_note_delivery(Patrol *patrol, int descriptor);

// Also hangs up on any connection that is sending an endless message.
void patrol_make_round(Patrol *patrol);
