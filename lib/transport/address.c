#include "lib/transport/address.h"

#include "lib/core/memory.h"

#include <netdb.h>
#include <stdint.h>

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
