#include "cli/launch/viewer.h"

#include "cli/launch/children.h"
#include "lib/core/clock.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

// Its one line of output is the URL or, after a `!`, why there is none.
static bool relay_first_line(int output, Error *error) {
    char line[sizeof error->text] = "";
    for (size_t size = 0; size + 1 < sizeof line && !strchr(line, '\n');) {
        ssize_t more = TEMP_FAILURE_RETRY(read(output, line + size, sizeof line - 1 - size));
        if (more <= 0)
            return FAIL(error, STATUS_FAILED, "seajam-view did not start");
        size += more;
    }
    if (*line == '!')
        return FAIL(error, STATUS_BAD_INPUT, "--view: %.*s", (int)strcspn(line + 1, "\n"),
                    line + 1);
    fputs(line, stderr);
    return true;
}

bool viewer_start(Viewer *viewer, const char *folder, const char *address, Error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, STATUS_FAILED, "cannot make a pipe");
    char *program = sibling_program("seajam-view");
    char *listen = text_format("--listen=%s", address ?: "127.0.0.1");
    *viewer = (Viewer){.lifeline = ends[0]};
    bool started = child_start((const char *[]){program, "--launched", listen, "--", folder, NULL},
                               ends[1], ends[1], -1, &viewer->process, error);
    close(ends[1]);
    free(listen);
    free(program);
    if (started && relay_first_line(viewer->lifeline, error))
        return true;
    viewer_stop(viewer);
    return false;
}

void viewer_stop(Viewer *viewer) {
    close(viewer->lifeline);
    // A supervisor reaps any child that has ended, whose id may then pass to another process.
    Children children = children_list();
    EACH (child, children)
        if (*child == viewer->process)
            children_stop(child, 1, 2 * SECOND_NS);
    free(children.items);
}
