#include "lib/transport/program.h"
#include "sniffer/sniffer.h"

int main(int argc, char **argv) {
    return actor_main(argc, argv, "Joins a seajam run as a spectrum sniffer.", &sniffer_behaviour,
                      NULL);
}
