#include "lib/transport/program.h"
#include "node/node.h"
#include "node/udp_ports.h"

int main(int argc, char **argv) {
    return actor_main(argc, argv, "Joins a seajam run as a secondary node.", &node_behaviour,
                      &udp_host);
}
