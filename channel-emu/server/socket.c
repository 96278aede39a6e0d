#include "channel-emu/server/socket.h"

#include "channel-emu/server/watchdog.h"
#include "lib/core/clock.h"
#include "lib/core/file.h"
#include "lib/core/json.h"
#include "lib/transport/endpoint.h"

#include <errno.h>
#include <poll.h>
#include <sys/resource.h>
#include <zmq.h>

enum {
    ZAP_ENFORCE_DOMAIN = 93, // a draft option: with no handler, admit nobody
    SPARE_DESCRIPTORS = 64,
    MOST_SPARE_CONNECTIONS = 1024, // over one for each actor
    MOST_REFUSALS_LOGGED = 10,
};

struct ServerSocket {
    void *context, *router, *zap;
    Watchdog watchdog;
    struct pollfd signals[3]; // of those two sockets and the watchdog's
    char endpoint[128];
    json_t *actor_by_key;
    unsigned refusals;
    Arena decoded;
};

static void set_number(void *socket, int option, int value) {
    zmq_setsockopt(socket, option, &value, sizeof value);
}

static bool map_keys(ServerSocket *socket, const Scenario *scenario, const ChannelKey *key,
                     Error *error) {
    socket->actor_by_key = json_object();
    size_t actors = scenario->actors.count;
    for (unsigned i = 0; i < actors + scenario->programs.count; i++) {
        const char *name =
            i < actors ? scenario->actors.items[i].name : scenario->programs.items[i - actors].name;
        const char *public_key = text_at(key->actors, name);
        if (!public_key || json_object_get(socket->actor_by_key, public_key))
            return FAIL(error, STATUS_BAD_INPUT, "the keys have none of its own for `%s`", name);
        json_object_set_new(socket->actor_by_key, public_key, json_sprintf("%u", i));
    }
    return true;
}

// Running out of descriptors would otherwise show only as actors that never join.
static bool reserve_descriptors(size_t actors, size_t *most_connections, Error *error) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_max < actors + SPARE_DESCRIPTORS)
        return FAIL(error, STATUS_FAILED,
                    "%zu actors need more open files than `ulimit -Hn` allows", actors);
    // Half of what is left is for those that come before the watchdog can look.
    rlim_t left = limit.rlim_max - actors - SPARE_DESCRIPTORS;
    *most_connections = actors + earlier((int64_t)(left / 2), MOST_SPARE_CONNECTIONS);
    return true;
}

static void make_room(void *watchdog) {
    watchdog_note_connections(watchdog);
}

static void open_sockets(ServerSocket *socket, const char *endpoint, const ChannelKey *key,
                         size_t most_connections) {
    socket->context = zmq_ctx_new();
    socket->zap = zmq_socket(socket->context, ZMQ_REP);
    set_number(socket->zap, ZMQ_LINGER, 0);
    zmq_bind(socket->zap, "inproc://zeromq.zap.01");

    void *router = socket->router = zmq_socket(socket->context, ZMQ_ROUTER);
    int64_t message_limit = MESSAGE_LIMIT_BYTES;
    set_number(router, ZMQ_CURVE_SERVER, true);
    zmq_setsockopt(router, ZMQ_CURVE_SECRETKEY, key->secret_key, KEY_TEXT_BYTES);
    zmq_setsockopt(router, ZMQ_ZAP_DOMAIN, "seajam", strlen("seajam"));
    set_number(router, ZAP_ENFORCE_DOMAIN, true);
    zmq_setsockopt(router, ZMQ_MAXMSGSIZE, &message_limit, sizeof message_limit);
    // Each time that half of a queue has passed, two threads signal, so these must not be tiny.
    set_number(router, ZMQ_RCVHWM, 32);
    set_number(router, ZMQ_SNDHWM, 64);
    set_number(router, ZMQ_BACKLOG, 4096);
    set_number(router, ZMQ_LINGER, 1000);
    set_number(router, ZMQ_IPV6, strchr(endpoint, '[') != NULL);

    socket->watchdog = watchdog_start(socket->context, router, most_connections);
    file_on_shortage(make_room, &socket->watchdog);

    void *sockets[] = {router, socket->zap, socket->watchdog.monitor};
    for (size_t i = 0; i < COUNT(sockets); i++) {
        socket->signals[i].events = POLLIN;
        zmq_getsockopt(sockets[i], ZMQ_FD, &socket->signals[i].fd, &(size_t){sizeof(int)});
    }
}

// A program takes two descriptors: its runner's connection, and its log.
ServerSocket *socket_open(const char *endpoint, const Scenario *scenario, const ChannelKey *key,
                          Error *error) {
    size_t most_connections;
    if (!endpoint_check_bind(endpoint, error) ||
        !reserve_descriptors(scenario->actors.count + 2 * scenario->programs.count,
                             &most_connections, error))
        return NULL;
    ServerSocket *socket = NEW(ServerSocket);
    open_sockets(socket, endpoint, key, most_connections);
    bool open = map_keys(socket, scenario, key, error);
    if (open && zmq_bind(socket->router, endpoint) != 0)
        open = FAIL(error, STATUS_BAD_INPUT, "cannot listen on `%s`: %s", endpoint,
                    errno == EADDRINUSE ? "the port is in use"
                                        : "write tcp://ADDRESS:PORT, with an address of this host");
    if (!open) {
        socket_close(socket);
        return NULL;
    }
    zmq_getsockopt(socket->router, ZMQ_LAST_ENDPOINT, socket->endpoint,
                   &(size_t){sizeof socket->endpoint});
    socket_tend(socket);
    return socket;
}

void socket_close(ServerSocket *socket) {
    if (!socket)
        return;
    file_on_shortage(NULL, NULL);
    watchdog_stop(&socket->watchdog, socket->router);
    zmq_close(socket->router);
    zmq_close(socket->zap);
    while (zmq_ctx_term(socket->context) != 0 && errno == EINTR)
        continue;
    json_decref(socket->actor_by_key);
    arena_release(&socket->decoded);
    free(socket);
}

const char *socket_endpoint(const ServerSocket *socket) {
    return socket->endpoint;
}

// The exchange is that of ZeroMQ's RFC 27. The user id is the actor's index.
static void admit_waiting(ServerSocket *socket) {
    enum { VERSION, REQUEST_ID, DOMAIN, ADDRESS, IDENTITY, MECHANISM, CLIENT_KEY, PARTS };
    for (;;) {
        char parts[PARTS][256] = {0};
        for (int i = 0; i < PARTS; i++)
            if (zmq_recv(socket->zap, parts[i], sizeof parts[i] - 1, ZMQ_DONTWAIT) < 0)
                return;
        char key[KEY_TEXT_BYTES];
        zmq_z85_encode(key, (uint8_t *)parts[CLIENT_KEY], 32);
        const char *actor = text_at(socket->actor_by_key, key);
        if (!actor && socket->refusals++ < MOST_REFUSALS_LOGGED)
            fprintf(stderr, "Refused an unknown key from %s.\n", parts[ADDRESS]);
        const char *reply[] = {"1.0", parts[REQUEST_ID],  actor ? "200" : "400",
                               "",    actor ? actor : "", ""};
        for (size_t i = 0; i < COUNT(reply); i++)
            zmq_send(socket->zap, reply[i], strlen(reply[i]),
                     i + 1 < COUNT(reply) ? ZMQ_SNDMORE : 0);
    }
}

void socket_tend(ServerSocket *socket) {
    admit_waiting(socket);
    watchdog_check(&socket->watchdog);
}

// A ZeroMQ socket's descriptor signals only a change, so wait only after finding it empty.
static bool wait_for_traffic(ServerSocket *socket, int64_t until_ns) {
    int64_t wait_ns = until_ns - wall_clock_ns();
    struct timespec timeout = {wait_ns / SECOND_NS, wait_ns % SECOND_NS};
    if (wait_ns <= 0 || ppoll(socket->signals, COUNT(socket->signals), &timeout, NULL) <= 0)
        return false;
    if (socket->signals[1].revents)
        admit_waiting(socket);
    if (socket->signals[2].revents)
        watchdog_note_connections(&socket->watchdog);
    return true;
}

bool socket_receive(ServerSocket *socket, int64_t until_ns, Received *received) {
    int size;
    while ((size = zmq_recv(socket->router, received->route.id, sizeof received->route.id,
                            ZMQ_DONTWAIT)) < 0)
        if (!wait_for_traffic(socket, until_ns))
            return false;
    received->route.size = size;

    zmq_msg_t body;
    zmq_msg_init(&body);
    zmq_msg_recv(&body, socket->router, 0);
    const char *actor = zmq_msg_gets(&body, "User-Id");
    int descriptor = zmq_msg_get(&body, ZMQ_SRCFD);
    if (descriptor >= 0)
        watchdog_note_delivery(&socket->watchdog, descriptor);
    received->actor = actor ? strtoul(actor, NULL, 10) : 0;
    arena_reset(&socket->decoded);
    received->message = zmq_msg_more(&body)
                            ? NULL
                            : message_decode(&to_channel__descriptor, zmq_msg_data(&body),
                                             zmq_msg_size(&body), &socket->decoded);
    bool known = actor != NULL;
    while (zmq_msg_more(&body) && zmq_msg_recv(&body, socket->router, 0) >= 0)
        continue;
    zmq_msg_close(&body);
    return known;
}

void socket_send(ServerSocket *socket, const RoutingId *route, const Encoded *encoded) {
    if (zmq_send(socket->router, route->id, route->size, ZMQ_SNDMORE | ZMQ_DONTWAIT) >= 0)
        zmq_send(socket->router, encoded->bytes, encoded->size, ZMQ_DONTWAIT);
}
