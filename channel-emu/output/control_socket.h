// The emulator's end of lib/transport/control.h. It never waits for a caller, and holds at most one
// message for one that does not read.
#pragma once

#include "lib/transport/control.h"

typedef struct ControlSocket ControlSocket;

// What the run does for callers that have the key. The caller of each owns what it gives.
typedef struct {
    void *context;
    json_t *(*set)(void *context, json_t *settings);
    json_t *(*describe)(void *context); // all that a new watcher must know
} ControlHandlers;

// The folder must outlive it.
ControlSocket *control_socket_open(const char *folder, ControlHandlers handlers, Error *error);
void control_socket_close(ControlSocket *control);

// Answers what has come.
void control_socket_serve(ControlSocket *control);

// Whether any watcher has taken all that it was sent.
bool control_socket_is_watched(const ControlSocket *control);

// A watcher that is behind misses it, and is told of everything anew once it has caught up.
void control_socket_publish(ControlSocket *control, const json_t *update);
