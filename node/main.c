#include "lib/transport/program.h"
#include "node/node.h"
#include "node/ports/host.h"

int main(int argc, char **argv) {
    return actor_main(argc, argv, "Joins a seajam run as a secondary node.", &node_behaviour,
                      &node_ports);
}
