#include "cli/view/site.h"

#include "cli/view/backlog.h"
#include "cli/view/page.h"
#include "lib/core/clock.h"
#include "lib/core/utf8.h"

#include <microhttpd.h>
#include <poll.h>

enum { CONNECTION_LIMIT = 128, IDLE_LIMIT_S = 15, BLOCK_BYTES = 16 << 10, PATIENCE_MS = 50 };

typedef struct MHD_Connection Connection;
typedef struct MHD_Response Response;
typedef LIST(char) Body;

struct Site {
    const Door *door;
    const char *folder;
    struct MHD_Daemon *daemon;
    char *page;
    LIST(Connection *) waiting; // streams that have had all there is
    size_t streams;
    bool is_closing;
    Backlog backlog;
};

// ---- Responses ----

static enum MHD_Result respond(Connection *connection, unsigned status, const char *type,
                               Response *response) {
    static const char *const headers[][2] = {
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy", "frame-ancestors 'none'; form-action 'none'; base-uri 'none'"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
    };
    MHD_add_response_header(response, "Content-Type", type);
    for (size_t i = 0; i < COUNT(headers); i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result queued = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return queued;
}

static Response *lasting(const char *text) {
    return MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_PERSISTENT);
}

static enum MHD_Result refuse(Connection *connection, unsigned status, const char *reason) {
    return respond(connection, status, "text/plain; charset=utf-8", lasting(reason));
}

// ---- The stream ----

typedef struct {
    Site *site;
    Connection *connection;
    char *opening;
    size_t opening_size;
    uint64_t place;
} Stream;

// A page that has fallen off the backlog is hung up on. Its browser calls again, and starts afresh.
static ssize_t read_stream(void *context, uint64_t sent, char *bytes, size_t most) {
    Stream *stream = context;
    Site *site = stream->site;
    if (sent < stream->opening_size) {
        size_t size = earlier((int64_t)most, (int64_t)(stream->opening_size - sent));
        memcpy(bytes, stream->opening + sent, size);
        return (ssize_t)size;
    }
    if (!backlog_holds(&site->backlog, stream->place))
        return MHD_CONTENT_READER_END_OF_STREAM;
    size_t size = backlog_read(&site->backlog, stream->place, bytes, most);
    stream->place += size;
    if (!size && site->is_closing)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (!size)
        MHD_suspend_connection(*APPEND(site->waiting) = stream->connection);
    return (ssize_t)size;
}

static void end_stream(void *context) {
    Stream *stream = context;
    stream->site->streams--;
    free(stream->opening);
    free(stream);
}

static enum MHD_Result begin_stream(Site *site, Connection *connection) {
    char *opening = backlog_opening(&site->backlog);
    Stream stream = {site, connection, opening, strlen(opening), backlog_start(&site->backlog)};
    site->streams++;
    return respond(connection, MHD_HTTP_OK, "text/event-stream",
                   MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, read_stream,
                                                     duplicate(&stream, sizeof stream),
                                                     end_stream));
}

static void resume_streams(Site *site) {
    EACH (connection, site->waiting)
        MHD_resume_connection(*connection);
    site->waiting.count = 0;
}

void site_publish(Site *site, const json_t *update) {
    backlog_add(&site->backlog, update);
    resume_streams(site);
}

// ---- Changes ----

// It takes the settings over.
static json_t *ask_run(const Site *site, json_t *settings) {
    ControlLine line;
    Error error;
    json_t *reply = NULL;
    if (control_dial(site->folder, &line, &error)) {
        control_send(&line, "set", json_incref(settings));
        reply = control_await(&line, &error);
        json_lines_close(&line.lines);
    }
    json_decref(settings);
    return reply ?: json_pack("{s:o}", "error", utf8_json(error.text));
}

// A change that the run refuses is still a request that was served.
static enum MHD_Result pass_on(const Site *site, Connection *connection, const Body *body) {
    json_t *settings = json_loadb(body->items, body->count, 0, NULL);
    if (!json_is_object(settings)) {
        json_decref(settings);
        return refuse(connection, MHD_HTTP_BAD_REQUEST,
                      "Send a JSON object of paths and values.\n");
    }
    json_t *reply = ask_run(site, settings);
    char *text = json_dumps(reply, JSON_COMPACT);
    json_decref(reply);
    return respond(connection, MHD_HTTP_OK, "application/json",
                   MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_FREE));
}

// ---- Requests ----

static const char *objection(const Site *site, Connection *connection) {
    return door_objection(
        site->door,
        (Visit){
            MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host"),
            MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin"),
            MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "secret"),
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd});
}

// It is called with the headers, then for each part of the body, and once more at the end.
static enum MHD_Result handle(void *context, Connection *connection, const char *path,
                              const char *method, const char *version, const char *part,
                              size_t *part_size, void **kept) {
    (void)version;
    Site *site = context;
    Body *body = *kept;
    if (!body) {
        const char *reason = objection(site, connection);
        if (reason)
            return refuse(connection, MHD_HTTP_FORBIDDEN, reason);
        *kept = NEW(Body);
        return MHD_YES;
    }
    if (*part_size) {
        for (size_t i = 0; i < *part_size; i++)
            *APPEND(*body) = part[i];
        *part_size = 0;
        return body->count <= CONTROL_REQUEST_LIMIT_BYTES ? MHD_YES : MHD_NO;
    }
    bool gets = strcmp(method, MHD_HTTP_METHOD_GET) == 0;
    if (gets && strcmp(path, "/") == 0)
        return respond(connection, MHD_HTTP_OK, "text/html; charset=utf-8", lasting(site->page));
    if (gets && strcmp(path, "/events") == 0)
        return begin_stream(site, connection);
    if (strcmp(method, MHD_HTTP_METHOD_POST) == 0 && strcmp(path, "/set") == 0)
        return pass_on(site, connection, body);
    return refuse(connection, MHD_HTTP_NOT_FOUND, "There is GET /, GET /events and POST /set.\n");
}

static void forget(void *context, Connection *connection, void **kept,
                   enum MHD_RequestTerminationCode code) {
    (void)context, (void)connection, (void)code;
    Body *body = *kept;
    if (body)
        free(body->items);
    free(body);
}

Site *site_start(const Door *door, const char *folder, Error *error) {
    Site *site = NEW(Site);
    site->door = door;
    site->folder = folder;
    site->daemon =
        MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, handle, site,
                         MHD_OPTION_LISTEN_SOCKET, door->listener, MHD_OPTION_CONNECTION_LIMIT,
                         CONNECTION_LIMIT, MHD_OPTION_CONNECTION_TIMEOUT, IDLE_LIMIT_S,
                         MHD_OPTION_NOTIFY_COMPLETED, forget, NULL, MHD_OPTION_END);
    if (!site->daemon) {
        error_set(error, STATUS_FAILED, "cannot start the HTTP server");
        free(site);
        return NULL;
    }
    site->page = live_page();
    return site;
}

int site_descriptor(const Site *site) {
    return MHD_get_daemon_info(site->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

int site_patience_ms(const Site *site) {
    MHD_UNSIGNED_LONG_LONG wanted_ms;
    return MHD_get_timeout(site->daemon, &wanted_ms) && wanted_ms < PATIENCE_MS ? (int)wanted_ms
                                                                                : PATIENCE_MS;
}

void site_serve(Site *site) {
    MHD_run(site->daemon);
}

void site_stop(Site *site) {
    site->is_closing = true;
    resume_streams(site);
    int64_t leave_ns = wall_clock_ns() + SECOND_NS / 2;
    do {
        poll(&(struct pollfd){site_descriptor(site), POLLIN}, 1, site_patience_ms(site));
        site_serve(site);
    } while (site->streams && wall_clock_ns() < leave_ns);
    MHD_stop_daemon(site->daemon);
    json_decref(site->backlog.state);
    free(site->waiting.items);
    free(site->page);
    free(site);
}
