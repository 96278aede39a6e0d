// The audio modem as the scenario, the emulator and the bridge know it.
#include "modem/audio/audio.h"
#include "modem/audio/host.h"

static const Device device = {.sends = SENDS_SAMPLES, .streams = true};

const ModemModel audio_model = {{"audio", audio_fields, sizeof(AudioOptions), .device = &device},
                                &audio_behaviour,
                                .own_line = &audio_line};
