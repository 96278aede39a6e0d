#include "channel-emu/output/control_socket.h"
#include "lib/core/json.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CALLER_LIMIT = 32, REQUESTS_A_ROUND = 8 };

typedef struct {
    JsonLines lines;
    bool watches, is_up_to_date;
} Caller;

struct ControlSocket {
    const char *folder;
    ControlHandlers handlers;
    int listener;
    char secret[SECRET_TEXT_BYTES];
    LIST(Caller) callers;
};

ControlSocket *control_socket_open(const char *folder, ControlHandlers handlers, Error *error) {
    ControlSocket control = {folder, handlers};
    secret_draw(control.secret);
    control.listener = control_listen(folder, control.secret, error);
    return control.listener < 0 ? NULL : duplicate(&control, sizeof control);
}

void control_socket_close(ControlSocket *control) {
    control_remove(control->folder);
    close(control->listener);
    EACH (caller, control->callers)
        json_lines_close(&caller->lines);
    free(control->callers.items);
    free(control);
}

// It takes the message over.
static bool tell(JsonLines *lines, json_t *message) {
    bool told = json_lines_send(lines, message);
    json_decref(message);
    return told;
}

static bool turn_away(JsonLines *lines, const char *reason) {
    tell(lines, json_pack("{s:s}", "error", reason));
    return false;
}

static bool answer(const ControlSocket *control, Caller *caller, const json_t *request) {
    if (!secret_matches(control->secret, text_at(request, "key")))
        return turn_away(&caller->lines,
                         "refused: a request is a line of JSON with this run's control key");
    json_t *settings = json_object_get(request, "set");
    if (json_is_object(settings))
        return tell(&caller->lines, control->handlers.set(control->handlers.context, settings));
    caller->watches = json_is_true(json_object_get(request, "watch"));
    return caller->watches || turn_away(&caller->lines, "refused: a request has `set` or `watch`");
}

// False to hang up. Requests wait until the last answer has been taken.
static bool attend(const ControlSocket *control, Caller *caller) {
    JsonLines *lines = &caller->lines;
    bool stays = json_lines_flush(lines);
    for (int round = 0; stays && !lines->unsent.count && round < REQUESTS_A_ROUND; round++) {
        json_t *request;
        if (json_lines_next(lines, &request)) {
            stays = answer(control, caller, request);
            json_decref(request);
        } else if (lines->received.count > CONTROL_REQUEST_LIMIT_BYTES) {
            stays = turn_away(lines, "refused: the request is over the limit of 1 MiB");
        } else {
            size_t had = lines->received.count;
            stays = json_lines_receive(lines);
            if (lines->received.count == had)
                break;
        }
    }
    if (stays && caller->watches && !caller->is_up_to_date && !lines->unsent.count) {
        caller->is_up_to_date = true;
        stays = tell(lines, control->handlers.describe(control->handlers.context));
    }
    return stays;
}

static void admit(ControlSocket *control) {
    for (int round = 0;
         round < CALLER_LIMIT && poll(&(struct pollfd){control->listener, POLLIN}, 1, 0) > 0;
         round++) {
        JsonLines lines = {accept4(control->listener, NULL, NULL, SOCK_CLOEXEC)};
        if (lines.socket < 0)
            return;
        if (control->callers.count < CALLER_LIMIT ||
            turn_away(&lines, "refused: the run has too many callers"))
            *APPEND(control->callers) = (Caller){lines};
        else
            json_lines_close(&lines);
    }
}

void control_socket_serve(ControlSocket *control) {
    admit(control);
    EACH (caller, control->callers)
        if (!attend(control, caller))
            json_lines_close(&caller->lines);
    KEEP_IF(caller, control->callers, caller->lines.socket >= 0);
}

bool control_socket_is_watched(const ControlSocket *control) {
    EACH (caller, control->callers)
        if (caller->is_up_to_date)
            return true;
    return false;
}

void control_socket_publish(ControlSocket *control, const json_t *update) {
    EACH (caller, control->callers) {
        caller->is_up_to_date &= !caller->lines.unsent.count;
        if (caller->is_up_to_date)
            json_lines_send(&caller->lines, update);
    }
}
