#include "node/ports/tun.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <netinet/ip6.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

int tun_open(const char *name, Error *error) {
    struct ifreq request = {.ifr_flags = IFF_TUN | IFF_NO_PI};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    int tun = open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (tun >= 0 && ioctl(tun, TUNSETIFF, &request) == 0)
        return tun;
    bool refused = errno == EPERM || errno == EACCES;
    error_set(error, STATUS_FAILED, "cannot make the device %s: %s%s", name, strerror(errno),
              refused ? "; that takes access to /dev/net/tun, and either CAP_NET_ADMIN or a device "
                        "from `ip tuntap add NAME mode tun user USER`"
                      : "");
    if (tun >= 0)
        close(tun);
    return -1;
}

// The kernel sends these unasked, to find routers, and each would take seconds of the link.
static bool is_ipv6_multicast(const uint8_t *packet, size_t size) {
    return size >= sizeof(struct ip6_hdr) && *packet >> 4 == 6 &&
           packet[offsetof(struct ip6_hdr, ip6_dst)] == 0xff;
}

bool tun_take_in(int tun, const Carrier *carrier, Error *error) {
    uint8_t packet[DATAGRAM_LIMIT_BYTES - LABEL_LIMIT_BYTES];
    for (int i = 0; i < MOST_READS_IN_A_ROW; i++) {
        ssize_t size = read(tun, packet, sizeof packet);
        if (size < 0)
            return errno != EBADFD || FAIL(error, STATUS_FAILED, "its `tun` device was removed");
        if (!is_ipv6_multicast(packet, size))
            carrier_send(carrier, carrier->peer, (Label){LABEL_IP}, packet, size);
    }
    return true;
}
