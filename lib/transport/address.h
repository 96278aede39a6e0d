// Network addresses, as a scenario writes them.
#pragma once

#include "lib/core/error.h"

#include <stdint.h>
#include <sys/socket.h>

typedef struct {
    struct sockaddr_storage address;
    socklen_t size; // 0 for no address
} Address;

bool addresses_are_equal(const Address *a, const Address *b);
uint16_t address_port_of(const Address *address);
Address address_with_port(Address address, uint16_t port);

// What follows the last colon; 0 unless that is a port, from 1 to 65535.
unsigned address_port(const char *text);

// `text` is HOST:PORT, with an IPv6 address in brackets. Any other host is sought in `family`; with
// AF_UNSPEC, IPv4 comes first.
bool address_look_up(const char *text, int family, Address *address, Error *error);
