// A virtual modem, between its host and the water. A new model is a folder, a row in modem.c and
// its lines in meson.build.
#pragma once

#include "lib/actor/actor.h"

typedef struct {
    Kind kind;
    const Behaviour *behaviour;
} ModemModel;

// The state of modem_behaviour.
typedef struct {
    const ModemModel *model;
    void *state;
} Modem;

extern const Behaviour modem_behaviour;
extern const Kind *const modem_models[];
