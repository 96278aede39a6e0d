#include "channel-emu/server/patrol.h"

#include "lib/actor/codec.h"
#include "lib/core/clock.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <zmq.h>

// Of what has come but is not yet a whole message: on one line, on all together, and on one line
// while that total is passed.
enum {
    BACKLOG_LIMIT_BYTES = 4 * MESSAGE_LIMIT_BYTES,
    TOTAL_BACKLOG_LIMIT_BYTES = 16 * MESSAGE_LIMIT_BYTES,
    CROWDED_BACKLOG_LIMIT_BYTES = MESSAGE_LIMIT_BYTES / 16,
};

Patrol patrol_start(void *context, void *socket, size_t most_lines) {
    zmq_socket_monitor(socket, "inproc://lines", ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_DISCONNECTED);
    void *monitor = zmq_socket(context, ZMQ_PAIR);
    // A full monitor would block all traffic.
    zmq_setsockopt(monitor, ZMQ_RCVHWM, &(int){0}, sizeof(int));
    zmq_connect(monitor, "inproc://lines");
    return (Patrol){monitor, most_lines};
}

void patrol_stop(Patrol *patrol, void *socket) {
    zmq_socket_monitor(socket, NULL, 0);
    zmq_close(patrol->monitor);
    free(patrol->lines.items);
}

static Line *line_of(Patrol *patrol, size_t descriptor) {
    while (patrol->lines.count <= descriptor)
        *APPEND(patrol->lines) = (Line){0};
    return &patrol->lines.items[descriptor];
}

static void forget(Patrol *patrol, Line *line) {
    patrol->open_lines -= line->serial != 0;
    *line = (Line){0};
}

static Line *oldest_unproven(const Patrol *patrol) {
    Line *oldest = NULL;
    EACH (line, patrol->lines)
        if (line->serial && !line->proven && (!oldest || line->serial < oldest->serial))
            oldest = line;
    return oldest;
}

void patrol_note_lines(Patrol *patrol) {
    struct __attribute__((packed)) {
        uint16_t kind;
        uint32_t descriptor;
    } event;
    while (zmq_recv(patrol->monitor, &event, sizeof event, ZMQ_DONTWAIT) >= 0) {
        zmq_recv(patrol->monitor, NULL, 0, 0);
        Line *line = line_of(patrol, event.descriptor);
        forget(patrol, line);
        if (event.kind == ZMQ_EVENT_ACCEPTED) {
            line->serial = ++patrol->last_serial;
            patrol->open_lines++;
        }
    }
    for (Line *line; patrol->open_lines > patrol->most_lines && (line = oldest_unproven(patrol));) {
        shutdown((int)(line - patrol->lines.items), SHUT_RDWR);
        forget(patrol, line);
    }
}

void patrol_note_delivery(Patrol *patrol, int descriptor) {
    // The news of its coming may be unread, and would undo this.
    if (!line_of(patrol, descriptor)->proven)
        patrol_note_lines(patrol);
    Line *line = line_of(patrol, descriptor);
    line->proven = line->delivered = line->serial != 0;
}

// ZeroMQ holds all parts of a message until the last comes, however many there are. The kernel's
// count of a connection's bytes is the only sign of it.
void patrol_make_round(Patrol *patrol) {
    patrol_note_lines(patrol);
    uint64_t total_bytes = 0;
    EACH (line, patrol->lines) {
        int descriptor = (int)(line - patrol->lines.items);
        struct tcp_info info = {0};
        if (!line->serial ||
            getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) != 0)
            continue;
        if (line->delivered)
            line->bytes_at_delivery = info.tcpi_bytes_received;
        line->delivered = false;
        // The descriptor may have just passed to a new connection, whose count is lower.
        uint64_t backlog_bytes = later(0, info.tcpi_bytes_received - line->bytes_at_delivery);
        total_bytes += backlog_bytes;
        bool crowded = total_bytes > TOTAL_BACKLOG_LIMIT_BYTES;
        if (backlog_bytes > (crowded ? CROWDED_BACKLOG_LIMIT_BYTES : BACKLOG_LIMIT_BYTES))
            shutdown(descriptor, SHUT_RDWR);
    }
}
