#include "lib/transport/endpoint.h"

#include "lib/transport/address.h"

#include <regex.h>
#include <string.h>

#define SCHEME "tcp://"

static bool matches(const char *text, const char *pattern) {
    regex_t compiled;
    regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB);
    bool matched = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matched;
}

bool endpoint_check_bind(const char *endpoint, Error *error) {
    return matches(endpoint, "^" SCHEME ".+:[*0]$") ||
           (matches(endpoint, "^" SCHEME ".+:") && address_port(endpoint)) ||
           FAIL(error, STATUS_BAD_INPUT,
                "cannot listen on `%s`: write tcp://ADDRESS:PORT, with a port from 1 to 65535 or *",
                endpoint);
}

bool endpoint_check_connect(const char *endpoint, Error *error) {
    return (matches(endpoint,
                    "^" SCHEME "([[:alnum:]][[:alnum:]._-]*|\\[[[:alnum:]:.%_-]+]):[^:]*$") &&
            address_port(endpoint)) ||
           FAIL(error, STATUS_BAD_INPUT,
                "cannot connect to `%s`: write tcp://HOST:PORT, with a port from 1 to 65535",
                endpoint);
}

int endpoint_family(const char *endpoint, Error *error) {
    Address found;
    return address_look_up(endpoint + strlen(SCHEME), AF_UNSPEC, &found, error)
               ? found.address.ss_family
               : AF_UNSPEC;
}
