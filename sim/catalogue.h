// All that seajam is built with, for the scenario reader.
#pragma once

#include "lib/scenario/catalogue.h"

extern const Catalogue catalogue;
