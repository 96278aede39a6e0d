// seajam-channel: the emulator as a program that actors connect to.
#pragma once

#include "lib/scenario/catalogue.h"

int channel_main(int argc, char **argv, const Catalogue *catalogue);
