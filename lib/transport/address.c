#include "lib/transport/address.h"

#include "lib/core/memory.h"

#include <netdb.h>

bool addresses_are_equal(const Address *a, const Address *b) {
    return a->size == b->size && memcmp(&a->address, &b->address, a->size) == 0;
}

// IPv4 and IPv6 have their ports in the same place.
static const size_t port_offset = offsetof(struct sockaddr_in, sin_port);

uint16_t address_port_of(const Address *address) {
    uint16_t port;
    memcpy(&port, (const char *)&address->address + port_offset, sizeof port);
    return ntohs(port);
}

Address address_with_port(Address address, uint16_t port) {
    memcpy((char *)&address.address + port_offset, &(uint16_t){htons(port)}, sizeof port);
    return address;
}

unsigned address_port(const char *text) {
    const char *colon = strrchr(text, ':');
    if (!colon || colon[1 + strspn(colon + 1, "0123456789")])
        return 0;
    unsigned long port = strtoul(colon + 1, NULL, 10);
    return port <= UINT16_MAX ? port : 0;
}

static const struct addrinfo *first_ipv4(const struct addrinfo *list) {
    while (list && list->ai_family != AF_INET)
        list = list->ai_next;
    return list;
}

bool address_look_up(const char *text, int family, Address *address, Error *error) {
    const char *colon = strrchr(text, ':');
    if (!address_port(text))
        return FAIL(error, STATUS_BAD_INPUT, "`%s` is not HOST:PORT", text);
    bool bracketed = *text == '[' && colon[-1] == ']';
    char *host = text_format("%.*s", (int)(colon - text) - 2 * bracketed, text + bracketed);
    struct addrinfo *found, hints = {.ai_family = bracketed ? AF_INET6 : family};
    int failure = getaddrinfo(host, colon + 1, &hints, &found);
    free(host);
    if (failure)
        return FAIL(error, STATUS_BAD_INPUT, "cannot find %s: %s", text, gai_strerror(failure));
    const struct addrinfo *chosen = first_ipv4(found) ?: found;
    memcpy(&address->address, chosen->ai_addr, chosen->ai_addrlen);
    address->size = chosen->ai_addrlen;
    freeaddrinfo(found);
    return true;
}
