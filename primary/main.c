#include "lib/transport/program.h"
#include "primary/primary.h"

int main(int argc, char **argv) {
    return actor_main(argc, argv, "Joins a seajam run as a primary user.", &primary_behaviour,
                      NULL);
}
