// seajam-channel: the emulator as a program that actors connect to.
#pragma once

#include "lib/scenario/catalogue.h"

// Its first line of output is this, and then the endpoint that it listens on.
#define LISTENING_PREFIX "Listening on "

int channel_main(int argc, char **argv, const Catalogue *catalogue);
