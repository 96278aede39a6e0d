#include "lib/transport/json_lines.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

void json_lines_close(JsonLines *lines) {
    if (lines->socket >= 0)
        close(lines->socket);
    free(lines->received.items);
    free(lines->unsent.items);
    *lines = (JsonLines){-1};
}

bool json_lines_receive(JsonLines *lines) {
    char bytes[1 << 16];
    ssize_t size = recv(lines->socket, bytes, sizeof bytes, MSG_DONTWAIT);
    for (ssize_t i = 0; i < size; i++)
        *APPEND(lines->received) = bytes[i];
    return size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
}

bool json_lines_next(JsonLines *lines, json_t **message) {
    while (lines->searched < lines->received.count) {
        if (lines->received.items[lines->searched++] != '\n')
            continue;
        *message = json_loadb(lines->received.items, lines->searched, 0, NULL);
        DROP_FIRST(lines->received, lines->searched);
        lines->searched = 0;
        return true;
    }
    return false;
}

static int queue(const char *bytes, size_t size, void *context) {
    JsonLines *lines = context;
    for (size_t i = 0; i < size; i++)
        *APPEND(lines->unsent) = bytes[i];
    return 0;
}

bool json_lines_send(JsonLines *lines, const json_t *message) {
    json_dump_callback(message, queue, lines, JSON_COMPACT | JSON_REAL_PRECISION(15));
    *APPEND(lines->unsent) = '\n';
    return json_lines_flush(lines);
}

bool json_lines_flush(JsonLines *lines) {
    if (!lines->unsent.count)
        return true;
    ssize_t size =
        send(lines->socket, lines->unsent.items, lines->unsent.count, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size < 0)
        return errno == EAGAIN || errno == EINTR;
    DROP_FIRST(lines->unsent, (size_t)size);
    return true;
}
