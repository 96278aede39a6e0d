// A program and all that it starts, none of which may outlive it. This process must have no other
// children.
#pragma once

#include "lib/core/error.h"

#include <stdint.h>
#include <sys/types.h>

typedef struct {
    pid_t leader;
    int output; // its standard output and error, which never blocks
    int wait_status;
    int64_t exited_ns, signalled_ns; // each 0 until then
    bool stopped;                    // by process_stop(), before it had exited
    unsigned left;                   // processes that it left behind
} Process;

// The words end with NULL. It gets no input and no terminal.
bool process_start(Process *process, char *const *words, Error *error);

// Asks it to end, and kills what has not within two seconds.
void process_stop(Process *process);

// Call it many times a second. False once no process is left.
bool process_tend(Process *process);
