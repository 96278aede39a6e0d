#include "node/ports/udp.h"

#include "lib/transport/address.h"

#include <errno.h>
#include <linux/sock_diag.h>
#include <sodium.h>
#include <unistd.h>

// Past these, the one that has been idle for longest is forgotten.
enum { CLIENT_LIMIT = 4096, SOCKET_LIMIT = 512, SERVER_LIMIT = 16 };

typedef struct {
    Address address;
    uint16_t flow;
    uint64_t used; // when last, by the count of all uses
} Client;

// It stands here for a client at another node, or for a further address of a server there.
typedef struct {
    int socket;
    unsigned node;
    Label label; // of what comes in at the socket
    uint64_t used;
    uint32_t kernel_drops;
    LIST(Address) servers; // for a client: those that have replied, from number 1 on
    size_t servers_seen;
} StandIn;

struct Udp {
    const Carrier *carrier;
    Address in, out, last_sender;
    int socket; // at `udp_in`
    uint32_t kernel_drops;
    LIST(Client) clients;
    LIST(StandIn) stand_ins;
    uint16_t next_flow;
    uint64_t uses;
};

#define IDLEST(list)                                                                               \
    ({                                                                                             \
        __auto_type idlest = (list).items;                                                         \
        EACH (other, list)                                                                         \
            idlest = other->used < idlest->used ? other : idlest;                                  \
        idlest;                                                                                    \
    })

// Without `udp_in` the node takes nothing in.
static int open_socket(const Udp *udp, const Address *local) {
    int family = (udp->in.size ? udp->in : udp->out).address.ss_family;
    int made = socket(family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (made < 0 || !udp->in.size)
        return made;
    setsockopt(made, SOL_SOCKET, SO_RCVBUF, &(int){DATAGRAM_QUEUE_LIMIT_BYTES}, sizeof(int));
    if (bind(made, (const struct sockaddr *)&local->address, local->size) != 0) {
        close(made);
        return -1;
    }
    carrier_watch(udp->carrier, made);
    return made;
}

Udp *udp_open(const NodeSetup *setup, const Carrier *carrier, Error *error) {
    Address in = {.address.ss_family = AF_INET}, out = {0};
    if ((*setup->udp_in && !address_look_up(setup->udp_in, AF_INET, &in, error)) ||
        (*setup->udp_out && !address_look_up(setup->udp_out, in.address.ss_family, &out, error)))
        return NULL;
    // A node that restarts must not take replies to its old flows for replies to new ones.
    Udp udp = {carrier, in, out, .next_flow = (uint16_t)randombytes_random()};
    udp.socket = open_socket(&udp, &in);
    if (udp.socket >= 0)
        return duplicate(&udp, sizeof udp);
    error_set(error, STATUS_FAILED, "cannot open UDP port %s: %s", setup->udp_in, strerror(errno));
    return NULL;
}

static void release_stand_in(StandIn *stand_in) {
    close(stand_in->socket);
    free(stand_in->servers.items);
}

void udp_close(Udp *udp) {
    if (!udp)
        return;
    EACH (stand_in, udp->stand_ins)
        release_stand_in(stand_in);
    close(udp->socket);
    free(udp->stand_ins.items);
    free(udp->clients.items);
    free(udp);
}

static uint16_t flow_of(Udp *udp, const Address *address) {
    Client *client = NULL;
    EACH (known, udp->clients)
        client = addresses_are_equal(&known->address, address) ? known : client;
    if (!client) {
        client = udp->clients.count < CLIENT_LIMIT ? APPEND(udp->clients) : IDLEST(udp->clients);
        // The numbers wrap round, and one may still be in use.
        for (bool taken = true; taken; udp->next_flow += taken) {
            taken = false;
            EACH (known, udp->clients)
                taken |= known != client && known->flow == udp->next_flow;
        }
        *client = (Client){*address, udp->next_flow++};
    }
    client->used = ++udp->uses;
    return client->flow;
}

// NULL if it has been forgotten.
static const Address *client_of(Udp *udp, uint16_t flow) {
    EACH (client, udp->clients) {
        if (client->flow == flow) {
            client->used = ++udp->uses;
            return &client->address;
        }
    }
    return NULL;
}

// NULL if no socket can be had.
static StandIn *stand_in_for(Udp *udp, unsigned node, Label label) {
    EACH (known, udp->stand_ins) {
        if (known->node == node && known->label.kind == label.kind &&
            known->label.flow == label.flow && known->label.server == label.server) {
            known->used = ++udp->uses;
            return known;
        }
    }
    Address any_port = address_with_port(udp->in, 0);
    int made = open_socket(udp, &any_port);
    if (made < 0)
        return NULL;
    if (udp->stand_ins.count == SOCKET_LIMIT) {
        StandIn *forgotten = IDLEST(udp->stand_ins);
        release_stand_in(forgotten);
        *forgotten = udp->stand_ins.items[--udp->stand_ins.count];
    }
    StandIn *stand_in = APPEND(udp->stand_ins);
    *stand_in = (StandIn){made, node, label, ++udp->uses};
    return stand_in;
}

// A server on several of a host's addresses may reply from any, so its port alone is compared.
static uint8_t number_server(const Udp *udp, StandIn *client, const Address *server) {
    if (address_port_of(server) == address_port_of(&udp->out))
        return 0;
    EACH (known, client->servers)
        if (addresses_are_equal(known, server))
            return 1 + (known - client->servers.items);
    size_t place = client->servers_seen++ % SERVER_LIMIT;
    *(place < client->servers.count ? &client->servers.items[place] : APPEND(client->servers)) =
        *server;
    return 1 + place;
}

// A program that sends from `udp_out` is talking to its like at the peer, and needs no flow.
static void take_from_client(Udp *udp, const Address *from, const uint8_t *bytes, size_t size) {
    const Carrier *carrier = udp->carrier;
    udp->last_sender = *from;
    bool is_plain = carrier->answers && addresses_are_equal(from, &udp->out);
    carrier_send(carrier, carrier->peer,
                 is_plain ? (Label){LABEL_PLAIN} : (Label){LABEL_REQUEST, flow_of(udp, from)},
                 bytes, size);
}

// Where there is no way back, a reply goes on to the peer.
static void take(Udp *udp, StandIn *stand_in, const Address *from, const uint8_t *bytes,
                 size_t size) {
    if (!stand_in || (stand_in->label.kind == LABEL_REPLY && !udp->carrier->answers)) {
        take_from_client(udp, from, bytes, size);
        return;
    }
    Label label = stand_in->label;
    if (label.kind == LABEL_REPLY)
        label.server = number_server(udp, stand_in, from);
    stand_in->used = ++udp->uses;
    carrier_send(udp->carrier, stand_in->node, label, bytes, size);
}

static void count_kernel_drops(const Udp *udp, int socket, uint32_t *counted) {
    uint32_t memory[SK_MEMINFO_VARS];
    if (getsockopt(socket, SOL_SOCKET, SO_MEMINFO, memory, &(socklen_t){sizeof memory}) != 0)
        return;
    udp->carrier->datagrams->counts.overflowed += memory[SK_MEMINFO_DROPS] - *counted;
    *counted = memory[SK_MEMINFO_DROPS];
}

void udp_take_in(Udp *udp, int socket) {
    StandIn *stand_in = NULL;
    EACH (known, udp->stand_ins)
        stand_in = known->socket == socket ? known : stand_in;
    uint8_t bytes[DATAGRAM_LIMIT_BYTES - LABEL_LIMIT_BYTES];
    for (int i = 0; i < MOST_READS_IN_A_ROW; i++) {
        Address from = {.size = sizeof from.address};
        ssize_t size = recvfrom(socket, bytes, sizeof bytes, MSG_DONTWAIT,
                                (struct sockaddr *)&from.address, &from.size);
        if (size < 0)
            break;
        take(udp, stand_in, &from, bytes, size);
    }
    count_kernel_drops(udp, socket, stand_in ? &stand_in->kernel_drops : &udp->kernel_drops);
}

static bool send_to(int socket, const Address *to, const uint8_t *bytes, size_t size) {
    return to && to->size &&
           sendto(socket, bytes, size, 0, (const struct sockaddr *)&to->address, to->size) >= 0;
}

static bool deliver_request(Udp *udp, unsigned node, Label label, const uint8_t *bytes,
                            size_t size) {
    const StandIn *client = stand_in_for(udp, node, (Label){LABEL_REPLY, label.flow});
    return client && label.server <= client->servers.count &&
           send_to(client->socket,
                   label.server ? &client->servers.items[label.server - 1] : &udp->out, bytes,
                   size);
}

static bool deliver_reply(Udp *udp, unsigned node, Label label, const uint8_t *bytes, size_t size) {
    const Address *client = client_of(udp, label.flow);
    if (!client || !label.server)
        return send_to(udp->socket, client, bytes, size);
    const StandIn *server =
        stand_in_for(udp, node, (Label){LABEL_REQUEST, label.flow, label.server});
    return server && send_to(server->socket, client, bytes, size);
}

bool udp_deliver(Udp *udp, unsigned node, Label label, const uint8_t *bytes, size_t size) {
    if (label.kind == LABEL_REPLY)
        return deliver_reply(udp, node, label, bytes, size);
    if (label.kind == LABEL_REQUEST && udp->out.size)
        return deliver_request(udp, node, label, bytes, size);
    return send_to(udp->socket, udp->out.size ? &udp->out : &udp->last_sender, bytes, size);
}
