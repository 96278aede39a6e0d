// Ctrl-C and its kin as a flag, so that a program can save its results before it exits.
#pragma once

// Catches SIGINT, SIGTERM, SIGHUP, SIGQUIT and SIGPIPE from now on. They also end a blocking call
// with EINTR.
void interrupt_catch(void);

// NULL until one arrives; then, for example, "interrupted by SIGINT".
const char *interrupt_cause(void);

// Its number, or 0.
int interrupt_signal(void);

// If one has arrived, ends the program by it after all, so that its parent sees the true cause.
void interrupt_resume(void);
