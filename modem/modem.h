// A virtual modem, between its host's serial line and the water. A new model is a folder, a row in
// modem.c and its lines in meson.build.
#pragma once

#include "lib/actor/actor.h"
#include "modem/lines.h"

// It does no I/O. Each hook takes the state that its behaviour creates.
typedef struct {
    Kind kind;
    const Behaviour *behaviour;
    // Takes bytes from the host.
    void (*input)(void *modem, const uint8_t *bytes, size_t size);
    // What is ready for the host. The caller drops what it has passed on.
    HostLines *(*output)(void *modem);
    // The host has been silent for longer than a command may pause.
    void (*pause)(void *modem);
    // The host has closed the port.
    void (*hang_up)(void *modem);
    // It has a command to start, for which it must be woken.
    bool (*wants_waking)(const void *modem);
} ModemModel;

// The state of modem_behaviour.
typedef struct {
    const ModemModel *model;
    void *state;
} Modem;

extern const Behaviour modem_behaviour;
extern const Kind *const modem_models[];
