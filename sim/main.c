// seajam-channel: the emulator, for actors that come over sockets.
#include "channel-emu/server/program.h"
#include "sim/catalogue.h"

int main(int argc, char **argv) {
    return channel_main(argc, argv, &catalogue);
}
