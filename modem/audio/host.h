// Carries samples between an audio modem and its port.
#pragma once

#include "modem/modem.h"

extern const OwnLine audio_line;
