#include "cli/view/door.h"

#include "lib/transport/address.h"

#include <errno.h>
#include <netdb.h>
#include <strings.h>
#include <unistd.h>

enum { BACKLOG = 64 };

// As in a URL.
static void numeric_host(const Address *address, char *host, size_t size) {
    char digits[INET6_ADDRSTRLEN] = "";
    getnameinfo((const struct sockaddr *)&address->address, address->size, digits, sizeof digits,
                NULL, 0, NI_NUMERICHOST);
    bool is_mapped = strncmp(digits, "::ffff:", strlen("::ffff:")) == 0;
    snprintf(host, size, is_mapped || !strchr(digits, ':') ? "%s" : "[%s]",
             is_mapped ? digits + strlen("::ffff:") : digits);
}

static Address own_address(int socket) {
    Address address = {.size = sizeof address.address};
    getsockname(socket, (struct sockaddr *)&address.address, &address.size);
    return address;
}

// Of HOST or HOST:PORT.
static int host_length(const char *text) {
    return (int)(*text == '[' && strchr(text, ']') ? strcspn(text, "]") + 1 : strcspn(text, ":"));
}

static bool look_up(const char *text, Door *door, Address *address, Error *error) {
    bool is_port = !text[strspn(text, "0123456789")];
    int length = is_port ? 0 : host_length(text);
    const char *port = text + length + (text[length] == ':');
    char *whole =
        text_format("%.*s%s:%s", length, text, length ? "" : "127.0.0.1", *port ? port : "0");
    bool is_any_port = !*port || strcmp(port, "0") == 0;
    if (is_any_port)
        whole[strlen(whole) - 1] = '1';
    bool found = (!strchr(port, ':') && address_port(whole) &&
                  host_length(whole) < (int)sizeof door->host) ||
                 FAIL(error, STATUS_BAD_INPUT, "`%s` is not ADDRESS, ADDRESS:PORT or PORT", text);
    found = found && address_look_up(whole, AF_UNSPEC, address, error);
    snprintf(door->host, sizeof door->host, "%.*s", host_length(whole), whole);
    if (found && is_any_port)
        *address = address_with_port(*address, 0);
    free(whole);
    return found;
}

bool door_open(Door *door, const char *address, Error *error) {
    Address wanted;
    if (!look_up(address, door, &wanted, error))
        return false;
    door->listener =
        socket(wanted.address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (door->listener < 0 ||
        setsockopt(door->listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(door->listener, (struct sockaddr *)&wanted.address, wanted.size) != 0 ||
        listen(door->listener, BACKLOG) != 0)
        return FAIL(error, STATUS_BAD_INPUT, "cannot listen on `%s`: %s", address, strerror(errno));
    Address bound = own_address(door->listener);
    door->port = address_port_of(&bound);
    // Nobody can connect to "any address", so name this host.
    if (strcmp(door->host, "0.0.0.0") == 0 || strcmp(door->host, "[::]") == 0)
        gethostname(door->host, sizeof door->host - 1);
    secret_draw(door->secret);
    return true;
}

char *door_url(const Door *door) {
    return text_format("http://%s:%u/?secret=%s", door->host, door->port, door->secret);
}

static bool names(const char *header, const char *host) {
    return (size_t)host_length(header) == strlen(host) &&
           strncasecmp(header, host, strlen(host)) == 0;
}

// Another site's name can be made to point here. The port is free, as a tunnel changes it.
static bool is_own_name(const Door *door, Visit visit) {
    Address reached = own_address(visit.socket);
    char number[INET6_ADDRSTRLEN + 2];
    numeric_host(&reached, number, sizeof number);
    bool is_loopback = strncmp(number, "127.", strlen("127.")) == 0 || strcmp(number, "[::1]") == 0;
    return names(visit.host, door->host) || names(visit.host, number) ||
           (is_loopback && names(visit.host, "localhost"));
}

static bool is_own_origin(Visit visit) {
    static const char scheme[] = "http://";
    return strncmp(visit.origin, scheme, strlen(scheme)) == 0 &&
           strcasecmp(visit.origin + strlen(scheme), visit.host) == 0;
}

const char *door_objection(const Door *door, Visit visit) {
    if (!visit.host || !is_own_name(door, visit))
        return "This page is not served under that host name.\n";
    if (visit.origin && !is_own_origin(visit))
        return "This page takes no requests from other sites.\n";
    return secret_matches(door->secret, visit.secret)
               ? NULL
               : "Open the whole URL that seajam printed, with its secret.\n";
}
