#include "cli/runner/terminal.h"

#include "lib/core/file.h"
#include "lib/core/memory.h"

#include <errno.h>
#include <libgen.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

bool terminal_open(Terminal *terminal, char *text, Error *error) {
    const char *name = strsep(&text, "="), *address = strsep(&text, "=");
    *terminal = (Terminal){.socket = -1, .alias = text};
    if (!text)
        return FAIL(error, STATUS_BAD_INPUT, "--modem takes NAME=HOST:PORT=PATH");
    if (!address_look_up(address, AF_UNSPEC, &terminal->modem, error))
        return false;
    char *path = text_format(TERMINAL_PATH, name), *alias = text_format("%s", text);
    terminal->device = pty_open(path, error);
    if (terminal->device) {
        folder_create(dirname(alias), &(Error){0});
        terminal->alias_failure = symlink(path, terminal->alias) == 0 ? 0 : errno;
    }
    free(alias);
    free(path);
    return terminal->device;
}

static void hang_up(Terminal *terminal) {
    if (terminal->socket >= 0)
        close(terminal->socket);
    terminal->socket = -1;
}

void terminal_close(Terminal *terminal) {
    if (!terminal->device)
        return;
    hang_up(terminal);
    terminal->device->close(terminal->device);
    if (!terminal->alias_failure)
        unlink(terminal->alias);
}

static void dial(Terminal *terminal) {
    const Address *modem = &terminal->modem;
    terminal->socket = socket(modem->address.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(terminal->socket, IPPROTO_TCP, TCP_NODELAY, &(int){true}, sizeof(int));
    if (connect(terminal->socket, (const struct sockaddr *)&modem->address, modem->size) != 0)
        hang_up(terminal);
}

// As on a serial line, what the other end has no room for is lost.
void terminal_relay(Terminal *terminal) {
    Port *device = terminal->device;
    uint8_t bytes[4096];
    ssize_t size = device->read(device, bytes, sizeof bytes);
    if (size == PORT_HUNG_UP)
        hang_up(terminal);
    if (device->line >= 0 && terminal->socket < 0)
        dial(terminal);
    if (terminal->socket < 0)
        return;
    if (size > 0)
        send(terminal->socket, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
    size = recv(terminal->socket, bytes, sizeof bytes, MSG_DONTWAIT);
    if (size == 0 || ((size < 0 || write(device->line, bytes, size) < 0) && errno != EAGAIN))
        hang_up(terminal);
}
