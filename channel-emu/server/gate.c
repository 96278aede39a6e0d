#include "channel-emu/server/gate.h"

#include "lib/core/clock.h"

#include <errno.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <zmq.h>

enum {
    ZAP_ENFORCE_DOMAIN = 93, // a draft option: with no handler, admit nobody
    SPARE_DESCRIPTORS = 64,
    MOST_REFUSALS_LOGGED = 10,
    // Of what has come but is not yet a whole message: on one line, on all together, and on one
    // line while that total is passed.
    BACKLOG_LIMIT_BYTES = 4 * MESSAGE_LIMIT_BYTES,
    TOTAL_BACKLOG_LIMIT_BYTES = 16 * MESSAGE_LIMIT_BYTES,
    CROWDED_BACKLOG_LIMIT_BYTES = MESSAGE_LIMIT_BYTES / 16,
};

// ZeroMQ holds all parts of a message until the last comes, however many there are. The kernel's
// count of a connection's bytes is the only sign of it.
typedef struct {
    bool open, delivered;
    uint64_t bytes_at_delivery;
} Line;

struct Gate {
    void *context, *router, *zap, *monitor;
    struct pollfd signals[3]; // of those three sockets
    char endpoint[128];
    json_t *actor_by_key;
    unsigned refusals;
    LIST(Line) lines; // by descriptor
    Arena received;
};

static void set_number(void *socket, int option, int value) {
    zmq_setsockopt(socket, option, &value, sizeof value);
}

static bool map_keys(Gate *gate, const Scenario *scenario, const ChannelKey *key, Error *error) {
    gate->actor_by_key = json_object();
    for (unsigned i = 0; i < scenario->actors.count; i++) {
        const char *name = scenario->actors.items[i].name;
        const char *public_key = json_string_value(json_object_get(key->actors, name));
        if (!public_key || json_object_get(gate->actor_by_key, public_key))
            return FAIL(error, STATUS_BAD_INPUT, "the keys have none of its own for `%s`", name);
        json_object_set_new(gate->actor_by_key, public_key, json_sprintf("%u", i));
    }
    return true;
}

// Running out of descriptors would otherwise show only as actors that never join.
static bool reserve_descriptors(size_t actors, Error *error) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_max >= actors + SPARE_DESCRIPTORS ||
           FAIL(error, STATUS_FAILED, "%zu actors need more open files than `ulimit -Hn` allows",
                actors);
}

static void open_sockets(Gate *gate, const char *endpoint, const ChannelKey *key) {
    gate->context = zmq_ctx_new();
    gate->zap = zmq_socket(gate->context, ZMQ_REP);
    set_number(gate->zap, ZMQ_LINGER, 0);
    zmq_bind(gate->zap, "inproc://zeromq.zap.01");

    void *router = gate->router = zmq_socket(gate->context, ZMQ_ROUTER);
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

    zmq_socket_monitor(router, "inproc://lines", ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_DISCONNECTED);
    gate->monitor = zmq_socket(gate->context, ZMQ_PAIR);
    set_number(gate->monitor, ZMQ_RCVHWM, 0); // a full monitor would block all traffic
    zmq_connect(gate->monitor, "inproc://lines");

    void *sockets[] = {router, gate->zap, gate->monitor};
    for (size_t i = 0; i < COUNT(sockets); i++) {
        gate->signals[i].events = POLLIN;
        zmq_getsockopt(sockets[i], ZMQ_FD, &gate->signals[i].fd, &(size_t){sizeof(int)});
    }
}

Gate *gate_open(const char *endpoint, const Scenario *scenario, const ChannelKey *key,
                Error *error) {
    Gate *gate = NEW(Gate);
    bool open = reserve_descriptors(scenario->actors.count, error);
    open_sockets(gate, endpoint, key);
    open = open && map_keys(gate, scenario, key, error);
    if (open && (strncmp(endpoint, "tcp://", 6) != 0 || zmq_bind(gate->router, endpoint) != 0))
        open = FAIL(error, STATUS_BAD_INPUT, "cannot listen on `%s`: %s", endpoint,
                    errno == EADDRINUSE ? "the port is in use"
                                        : "write tcp://ADDRESS:PORT, with an address of this host");
    if (!open) {
        gate_close(gate);
        return NULL;
    }
    zmq_getsockopt(gate->router, ZMQ_LAST_ENDPOINT, gate->endpoint,
                   &(size_t){sizeof gate->endpoint});
    gate_patrol(gate);
    return gate;
}

void gate_close(Gate *gate) {
    if (!gate)
        return;
    zmq_socket_monitor(gate->router, NULL, 0);
    zmq_close(gate->monitor);
    zmq_close(gate->router);
    zmq_close(gate->zap);
    while (zmq_ctx_term(gate->context) != 0 && errno == EINTR)
        continue;
    json_decref(gate->actor_by_key);
    arena_release(&gate->received);
    free(gate->lines.items);
    free(gate);
}

const char *gate_endpoint(const Gate *gate) {
    return gate->endpoint;
}

// The exchange is that of ZeroMQ's RFC 27. The user id is the actor's index.
static void admit_waiting(Gate *gate) {
    enum { VERSION, REQUEST_ID, DOMAIN, ADDRESS, IDENTITY, MECHANISM, CLIENT_KEY, PARTS };
    for (;;) {
        char parts[PARTS][256] = {0};
        for (int i = 0; i < PARTS; i++)
            if (zmq_recv(gate->zap, parts[i], sizeof parts[i] - 1, ZMQ_DONTWAIT) < 0)
                return;
        char key[KEY_TEXT_BYTES];
        zmq_z85_encode(key, (uint8_t *)parts[CLIENT_KEY], 32);
        const char *actor = json_string_value(json_object_get(gate->actor_by_key, key));
        if (!actor && gate->refusals++ < MOST_REFUSALS_LOGGED)
            fprintf(stderr, "Refused an unknown key from %s.\n", parts[ADDRESS]);
        const char *reply[] = {"1.0", parts[REQUEST_ID],  actor ? "200" : "400",
                               "",    actor ? actor : "", ""};
        for (size_t i = 0; i < COUNT(reply); i++)
            zmq_send(gate->zap, reply[i], strlen(reply[i]), i + 1 < COUNT(reply) ? ZMQ_SNDMORE : 0);
    }
}

static Line *line_of(Gate *gate, size_t descriptor) {
    while (gate->lines.count <= descriptor)
        *APPEND(gate->lines) = (Line){0};
    return &gate->lines.items[descriptor];
}

static void note_lines(Gate *gate) {
    struct __attribute__((packed)) {
        uint16_t kind;
        uint32_t descriptor;
    } event;
    while (zmq_recv(gate->monitor, &event, sizeof event, ZMQ_DONTWAIT) >= 0) {
        zmq_recv(gate->monitor, NULL, 0, 0);
        *line_of(gate, event.descriptor) = (Line){.open = event.kind == ZMQ_EVENT_ACCEPTED};
    }
}

void gate_patrol(Gate *gate) {
    admit_waiting(gate);
    note_lines(gate);
    uint64_t total_bytes = 0;
    for (size_t descriptor = 0; descriptor < gate->lines.count; descriptor++) {
        Line *line = &gate->lines.items[descriptor];
        struct tcp_info info = {0};
        if (!line->open || getsockopt((int)descriptor, IPPROTO_TCP, TCP_INFO, &info,
                                      &(socklen_t){sizeof info}) != 0)
            continue;
        if (line->delivered)
            *line = (Line){true, false, info.tcpi_bytes_received};
        // The descriptor may have just passed to a new connection, whose count is lower.
        uint64_t backlog_bytes = later(0, info.tcpi_bytes_received - line->bytes_at_delivery);
        total_bytes += backlog_bytes;
        bool crowded = total_bytes > TOTAL_BACKLOG_LIMIT_BYTES;
        if (backlog_bytes > (crowded ? CROWDED_BACKLOG_LIMIT_BYTES : BACKLOG_LIMIT_BYTES))
            shutdown((int)descriptor, SHUT_RDWR);
    }
}

// A ZeroMQ socket's descriptor signals only a change, so wait only after finding it empty.
static bool wait_for_traffic(Gate *gate, int64_t until_ns) {
    int64_t wait_ns = until_ns - wall_clock_ns();
    struct timespec timeout = {wait_ns / SECOND_NS, wait_ns % SECOND_NS};
    if (wait_ns <= 0 || ppoll(gate->signals, COUNT(gate->signals), &timeout, NULL) <= 0)
        return false;
    if (gate->signals[1].revents)
        admit_waiting(gate);
    if (gate->signals[2].revents)
        note_lines(gate);
    return true;
}

bool gate_receive(Gate *gate, int64_t until_ns, Letter *letter) {
    int size;
    while ((size = zmq_recv(gate->router, letter->route.id, sizeof letter->route.id,
                            ZMQ_DONTWAIT)) < 0)
        if (!wait_for_traffic(gate, until_ns))
            return false;
    letter->route.size = size;

    zmq_msg_t body;
    zmq_msg_init(&body);
    zmq_msg_recv(&body, gate->router, 0);
    const char *actor = zmq_msg_gets(&body, "User-Id");
    int descriptor = zmq_msg_get(&body, ZMQ_SRCFD);
    if (descriptor >= 0)
        line_of(gate, descriptor)->delivered = true;
    letter->actor = actor ? strtoul(actor, NULL, 10) : 0;
    arena_reset(&gate->received);
    letter->message = zmq_msg_more(&body)
                          ? NULL
                          : message_decode(&to_channel__descriptor, zmq_msg_data(&body),
                                           zmq_msg_size(&body), &gate->received);
    bool known = actor != NULL;
    while (zmq_msg_more(&body) && zmq_msg_recv(&body, gate->router, 0) >= 0)
        continue;
    zmq_msg_close(&body);
    return known;
}

void gate_send(Gate *gate, const Route *route, const Packet *packet) {
    if (zmq_send(gate->router, route->id, route->size, ZMQ_SNDMORE | ZMQ_DONTWAIT) >= 0)
        zmq_send(gate->router, packet->bytes, packet->size, ZMQ_DONTWAIT);
}
