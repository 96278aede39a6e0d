#include "channel-emu/server/gate.h"

#include "channel-emu/server/patrol.h"
#include "lib/core/clock.h"
#include "lib/core/file.h"
#include "lib/transport/endpoint.h"

#include <errno.h>
#include <poll.h>
#include <sys/resource.h>
#include <zmq.h>

enum {
    ZAP_ENFORCE_DOMAIN = 93, // a draft option: with no handler, admit nobody
    SPARE_DESCRIPTORS = 64,
    MOST_SPARE_LINES = 1024, // connections, over one for each actor
    MOST_REFUSALS_LOGGED = 10,
};

struct Gate {
    void *context, *router, *zap;
    Patrol patrol;
    struct pollfd signals[3]; // of those two sockets and the patrol's
    char endpoint[128];
    json_t *actor_by_key;
    unsigned refusals;
    Arena received;
};

static void set_number(void *socket, int option, int value) {
    zmq_setsockopt(socket, option, &value, sizeof value);
}

static bool map_keys(Gate *gate, const Scenario *scenario, const ChannelKey *key, Error *error) {
    gate->actor_by_key = json_object();
    size_t actors = scenario->actors.count;
    for (unsigned i = 0; i < actors + scenario->programs.count; i++) {
        const char *name =
            i < actors ? scenario->actors.items[i].name : scenario->programs.items[i - actors].name;
        const char *public_key = json_string_value(json_object_get(key->actors, name));
        if (!public_key || json_object_get(gate->actor_by_key, public_key))
            return FAIL(error, STATUS_BAD_INPUT, "the keys have none of its own for `%s`", name);
        json_object_set_new(gate->actor_by_key, public_key, json_sprintf("%u", i));
    }
    return true;
}

// Running out of descriptors would otherwise show only as actors that never join.
static bool reserve_descriptors(size_t actors, size_t *most_lines, Error *error) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_max < actors + SPARE_DESCRIPTORS)
        return FAIL(error, STATUS_FAILED,
                    "%zu actors need more open files than `ulimit -Hn` allows", actors);
    // Half of what is left is for those that come before the patrol can look.
    rlim_t left = limit.rlim_max - actors - SPARE_DESCRIPTORS;
    *most_lines = actors + earlier((int64_t)(left / 2), MOST_SPARE_LINES);
    return true;
}

static void make_room(void *patrol) {
    patrol_note_lines(patrol);
}

static void open_sockets(Gate *gate, const char *endpoint, const ChannelKey *key,
                         size_t most_lines) {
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

    gate->patrol = patrol_start(gate->context, router, most_lines);
    file_on_shortage(make_room, &gate->patrol);

    void *sockets[] = {router, gate->zap, gate->patrol.monitor};
    for (size_t i = 0; i < COUNT(sockets); i++) {
        gate->signals[i].events = POLLIN;
        zmq_getsockopt(sockets[i], ZMQ_FD, &gate->signals[i].fd, &(size_t){sizeof(int)});
    }
}

// A program takes two descriptors: its runner's line, and its log.
Gate *gate_open(const char *endpoint, const Scenario *scenario, const ChannelKey *key,
                Error *error) {
    size_t most_lines;
    if (!endpoint_check_bind(endpoint, error) ||
        !reserve_descriptors(scenario->actors.count + 2 * scenario->programs.count, &most_lines,
                             error))
        return NULL;
    Gate *gate = NEW(Gate);
    open_sockets(gate, endpoint, key, most_lines);
    bool open = map_keys(gate, scenario, key, error);
    if (open && zmq_bind(gate->router, endpoint) != 0)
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
    file_on_shortage(NULL, NULL);
    patrol_stop(&gate->patrol, gate->router);
    zmq_close(gate->router);
    zmq_close(gate->zap);
    while (zmq_ctx_term(gate->context) != 0 && errno == EINTR)
        continue;
    json_decref(gate->actor_by_key);
    arena_release(&gate->received);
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

void gate_patrol(Gate *gate) {
    admit_waiting(gate);
    patrol_make_round(&gate->patrol);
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
        patrol_note_lines(&gate->patrol);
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
        patrol_note_delivery(&gate->patrol, descriptor);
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
