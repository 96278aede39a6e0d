// Carries samples between an audio modem and its port.
#pragma once

#include "modem/modem.h"

extern const ModemLine audio_line;
