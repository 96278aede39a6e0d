#include "lib/core/interrupt.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t caught;

static void note_signal(int number) {
    if (!caught) // Ctrl-C also ends the reader of a pipe, and is the true cause
        caught = number;
}

void interrupt_catch(void) {
    struct sigaction action = {.sa_handler = note_signal};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGQUIT, &action, NULL);
    sigaction(SIGPIPE, &action, NULL);
    // Under nohup, a closed terminal must not end the run.
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

const char *interrupt_cause(void) {
    switch (caught) {
    case SIGINT:
        return "interrupted by Ctrl-C (SIGINT)";
    case SIGTERM:
        return "interrupted by SIGTERM";
    case SIGHUP:
        return "interrupted by SIGHUP";
    case SIGQUIT:
        return "interrupted by SIGQUIT";
    case SIGPIPE:
        return "interrupted by SIGPIPE: the reader of the output has gone";
    default:
        return NULL;
    }
}

int interrupt_signal(void) {
    return caught;
}

void interrupt_resume(void) {
    if (caught) {
        signal(caught, SIG_DFL);
        raise(caught);
    }
}
