#include "jammer/jammer.h"
#include "lib/transport/program.h"

int main(int argc, char **argv) {
    return actor_main(argc, argv, "Joins a seajam run as a jammer.", &jammer_behaviour, NULL);
}
