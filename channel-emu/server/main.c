#include "channel-emu/server/program.h"

int main(int argc, char **argv) {
    return channel_main(argc, argv);
}
