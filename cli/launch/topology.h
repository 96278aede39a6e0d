// A scenario as a folder for docker-compose: compose.yaml, the image's files, the resolved
// scenario, the keys and the files that it names.
#pragma once

#include "cli/launch/image.h"
#include "cli/launch/launch.h"

#include <arpa/inet.h>

typedef struct {
    const Scenario *scenario;
    const Launch *how;
    const char *folder;
    const char *results; // a new folder, either absolute or as ./NAME within the other
    // Set by a launcher, which names the containers PROJECT-SERVICE and attaches to them. Without
    // one, each `up` makes a new folder within `results`.
    const char *project;

    // topology_write() fills in the rest.
    const char *channel; // the emulator's service; the others have the scenario's names
    char address[INET6_ADDRSTRLEN + 2]; // where the emulator's port is published, with...
    unsigned port;                      // ...0 if nothing joins from the host
    char image[IMAGE_NAME_BYTES];
    uid_t user;
    gid_t group;
} Topology;

// Makes the folder if need be. It fails as bad input, having written nothing, if it would replace a
// file or if the scenario cannot run in containers.
bool topology_write(Topology *topology, Error *error);

// Where external actors connect. The caller frees it.
char *topology_endpoint(const Topology *topology);

// The text of compose.yaml.
void topology_print(FILE *file, const Topology *topology);
