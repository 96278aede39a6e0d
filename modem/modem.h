// A virtual modem, between its host and the water. A new model is a folder, a row in modem.c and
// its lines in meson.build.
#pragma once

#include "lib/transport/program.h"

// For a model whose port is no serial line. `open` takes the state that its behaviour creates.
typedef struct {
    void *(*open)(void *modem, const char *port, Error *error);
    void (*serve)(void *line, HostWait *wait);
    void (*close)(void *line);
} OwnLine;

typedef struct {
    Kind kind;
    const Behaviour *behaviour;
    const OwnLine *own_line; // NULL for a packet modem
} ModemModel;

// The state of modem_behaviour.
typedef struct {
    const ModemModel *model;
    void *state;
} Modem;

extern const Behaviour modem_behaviour;
extern const Kind *const modem_models[];
