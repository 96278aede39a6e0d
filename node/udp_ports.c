#include "node/udp_ports.h"

#include "lib/transport/address.h"
#include "node/node.h"

#include <errno.h>
#include <linux/sock_diag.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_READS_IN_A_ROW = 1024 }; // so that a flood cannot keep the node from its slots

// One socket serves both ways, so a server's reply to a delivered datagram comes back to `udp_in`.
typedef struct {
    const char *name;
    Datagrams *datagrams;
    int socket;
    bool takes_in, replies; // with no `udp_out`, it delivers to whoever sent last
    Address out;
    uint32_t kernel_drops;
    bool warned;
} Udp;

static void close_udp(void *host) {
    Udp *udp = host;
    close(udp->socket);
    free((char *)udp->name);
    free(udp);
}

static bool open_udp(Actor *actor, void **host, Error *error) {
    const NodeSetup *setup = actor->setup->node;
    Address in = {.address.ss_family = AF_INET}, out = {0};
    if (!*setup->udp_in && !*setup->udp_out)
        return true;
    if ((*setup->udp_in && !address_look_up(setup->udp_in, AF_INET, &in, error)) ||
        (*setup->udp_out && !address_look_up(setup->udp_out, in.address.ss_family, &out, error)))
        return false;

    int family = (in.size ? in : out).address.ss_family, buffer_bytes = DATAGRAM_QUEUE_LIMIT_BYTES;
    Udp *udp = *host = NEW(Udp);
    *udp = (Udp){text_format("%s", actor->setup->name),
                 node_datagrams(actor),
                 socket(family, SOCK_DGRAM | SOCK_CLOEXEC, 0),
                 in.size,
                 !out.size,
                 out};
    setsockopt(udp->socket, SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes);
    if (udp->socket < 0 ||
        (in.size && bind(udp->socket, (struct sockaddr *)&in.address, in.size) != 0))
        return FAIL(error, STATUS_FAILED, "cannot open UDP port %s: %s", setup->udp_in,
                    strerror(errno));
    if (in.size)
        fprintf(stderr, "Node %s is on UDP port %s\n", udp->name, setup->udp_in);
    return true;
}

static void count_kernel_drops(Udp *udp) {
    uint32_t memory[SK_MEMINFO_VARS];
    socklen_t size = sizeof memory;
    if (getsockopt(udp->socket, SOL_SOCKET, SO_MEMINFO, memory, &size) != 0)
        return;
    udp->datagrams->counts.overflowed += memory[SK_MEMINFO_DROPS] - udp->kernel_drops;
    udp->kernel_drops = memory[SK_MEMINFO_DROPS];
}

static void take_in(Udp *udp) {
    uint8_t bytes[DATAGRAM_LIMIT_BYTES];
    for (int i = 0; i < MOST_READS_IN_A_ROW; i++) {
        Address from = {.size = sizeof from.address};
        ssize_t size = recvfrom(udp->socket, bytes, sizeof bytes, MSG_DONTWAIT,
                                (struct sockaddr *)&from.address, &from.size);
        if (size < 0)
            break;
        datagrams_offer(udp->datagrams, bytes, size);
        if (udp->replies)
            udp->out = from;
    }
    count_kernel_drops(udp);
    if (udp->datagrams->counts.overflowed && !udp->warned)
        fprintf(stderr, "%s: datagrams come faster than the link carries them; some are dropped\n",
                udp->name);
    udp->warned = udp->datagrams->counts.overflowed;
}

static void deliver(Udp *udp) {
    for (Datagram *datagram; (datagram = datagrams_take(udp->datagrams)); free(datagram)) {
        bool sent =
            udp->out.size && sendto(udp->socket, datagram->bytes, datagram->size, 0,
                                    (struct sockaddr *)&udp->out.address, udp->out.size) >= 0;
        udp->datagrams->counts.delivered -= !sent;
        udp->datagrams->counts.undeliverable += !sent;
    }
}

static bool serve_udp(void *host, HostWait *wait, Error *error) {
    (void)error;
    Udp *udp = host;
    if (udp->takes_in) {
        take_in(udp);
        wait->descriptor = udp->socket;
    }
    deliver(udp);
    return true;
}

const Host udp_host = {open_udp, serve_udp, close_udp};
