// A spectrum sniffer. Once a slot it takes K random samples of a window of the band, and gives a
// verdict for each channel.
#pragma once

#include "lib/actor/actor.h"

extern const Behaviour sniffer_behaviour;
