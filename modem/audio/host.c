#include "modem/audio/host.h"

#include "lib/transport/port.h"
#include "modem/audio/audio.h"
#include "modem/audio/pipes.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16, SOCKET_BYTES = 1 << 16 };

// A pipe holds its host back, as a sound card does. A socket cannot: a host that closes one with
// samples unread loses those that it has not yet got rid of.
static const double pipe_backlog_s = 0.2, socket_backlog_s = 60;

// It has one of the two ports.
typedef struct {
    AudioModem *modem;
    Pipes *pipes;
    Port *socket;
} Line;

static void *open_line(void *modem, const char *port, Error *error) {
    Line line = {modem};
    const char *pipes_path = after_scheme(port, PIPE_SCHEME),
               *address = after_scheme(port, TCP_SCHEME);
    if (pipes_path)
        line.pipes = pipes_open(pipes_path, error);
    else if (address)
        line.socket = tcp_open(address, error);
    else
        error_set(error, STATUS_BAD_INPUT, "an audio modem's port is pipe:PATH or tcp://HOST:PORT");
    if (!line.pipes && !line.socket)
        return NULL;
    fprintf(stderr, "Modem %s is on %s\n", audio_name(modem), port);
    return duplicate(&line, sizeof line);
}

static void drop_all_output(AudioModem *modem) {
    size_t size;
    audio_output(modem, &size);
    audio_drop_output(modem, size);
}

// As read(), with -1 for nothing yet.
static ssize_t read_socket(Line *line, void *bytes, size_t most) {
    Port *port = line->socket;
    int before = port->line;
    ssize_t size = port->read(port, bytes, most);
    if (port->line != before) {
        // Or the system would hide a host that is most of a minute behind.
        setsockopt(port->line, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BYTES}, sizeof(int));
        drop_all_output(line->modem);
        return 0;
    }
    return size > 0 ? size : port->awaited == port->line ? -1 : 0;
}

// Tells whether there is room for more.
static bool take_input(Line *line) {
    uint8_t bytes[READ_BYTES];
    for (ssize_t size = 1; size > 0;) {
        size_t room = audio_room(line->modem, line->pipes ? pipe_backlog_s : socket_backlog_s);
        if (!room)
            return false;
        room = room < sizeof bytes ? room : sizeof bytes;
        size = line->pipes ? pipes_read(line->pipes, bytes, room) : read_socket(line, bytes, room);
        if (size > 0)
            audio_input(line->modem, bytes, size);
        else if (size == 0)
            audio_end_input(line->modem);
    }
    return true;
}

// With nobody on the line, output is lost.
static void give_output(Line *line) {
    size_t size;
    const uint8_t *bytes = audio_output(line->modem, &size);
    if (!size)
        return;
    ssize_t written = line->socket ? write(line->socket->line, bytes, size)
                                   : pipes_write(line->pipes, bytes, size);
    audio_drop_output(line->modem, written >= 0 ? (size_t)written : errno == EAGAIN ? 0 : size);
}

// The emulator wakes the modem every 20 ms, which is often enough for all but a socket's input.
static void serve(void *state, HostWait *wait) {
    Line *line = state;
    if (take_input(line) && line->socket)
        wait->descriptor = line->socket->awaited;
    give_output(line);
}

static void close_line(void *state) {
    Line *line = state;
    if (line->pipes)
        pipes_close(line->pipes);
    else
        line->socket->close(line->socket);
    free(line);
}

const ModemLine audio_line = {open_line, serve, close_line};
