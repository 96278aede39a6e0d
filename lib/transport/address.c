#include "lib/transport/address.h"

#include "lib/core/memory.h"

#include <netdb.h>
#include <stdint.h>

bool address_look_up(const char *text, int family, Address *address, Error *error) {
    const char *colon = strrchr(text, ':');
    char *end = NULL;
    long port = colon ? strtol(colon + 1, &end, 10) : 0;
    if (port < 1 || port > UINT16_MAX || *end)
        return FAIL(error, STATUS_BAD_INPUT, "`%s` is not HOST:PORT", text);
    bool bracketed = *text == '[' && colon[-1] == ']';
    char *host = text_format("%.*s", (int)(colon - text) - 2 * bracketed, text + bracketed);
    struct addrinfo *found, hints = {.ai_family = bracketed ? AF_INET6 : family};
    int failure = getaddrinfo(host, colon + 1, &hints, &found);
    free(host);
    if (failure)
        return FAIL(error, STATUS_BAD_INPUT, "cannot find %s: %s", text, gai_strerror(failure));
    memcpy(&address->address, found->ai_addr, found->ai_addrlen);
    address->size = found->ai_addrlen;
    freeaddrinfo(found);
    return true;
}
