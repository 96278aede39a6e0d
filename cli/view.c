// seajam view. It is a program of its own, so that nothing else needs the HTTP library.
#include "cli/commands.h"
#include "cli/launch/children.h"

#include <errno.h>
#include <unistd.h>

bool command_view(int argc, char **argv, Error *error) {
    (void)argc;
    char *program = sibling_program("seajam-view");
    execv(program, argv);
    error_set(error, STATUS_FAILED, "cannot start %s: %s", program, strerror(errno));
    free(program);
    return false;
}
