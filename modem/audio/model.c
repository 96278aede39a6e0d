// The audio modem as the scenario, the emulator and the bridge know it.
#include "modem/audio/audio.h"
#include "modem/audio/host.h"

static const Device device = {.sends = SENDS_SAMPLES,
                              .streams = true,
                              .level_db = 168,
                              .draw = {.listen_w = 0.1, .sleep_w = 0.001},
                              .most_address = UINT8_MAX};

const ModemModel audio_model = {{"audio", audio_fields, sizeof(AudioOptions), .device = &device},
                                &audio_behaviour,
                                &audio_line};
