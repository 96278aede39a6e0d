// Bellhop's input, for its arrivals on one transect of a sea that has a depth.
#pragma once

#include "lib/acoustics/propagation.h"

#include <stdio.h>

void bellhop_write_env(FILE *file, const Sea *sea, Transect transect, double frequency_hz);
