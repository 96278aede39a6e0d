#include "modem/nm3/bridge.h"
#include "modem/nm3/nm3.h"

int main(int argc, char **argv) {
    return actor_main(argc, argv, "Joins a seajam run as a virtual NM3 modem, on its `port`.",
                      &nm3_behaviour, &nm3_bridge);
}
