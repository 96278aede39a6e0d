// A way to play samples at any actor, and to record what it hears, as a sound card would.
#pragma once

#include "channel-emu/engine/emulator.h"

// Full scale is 1. Both are called every 20 ms, and may be NULL. What is played begins at once;
// what is recorded begins with slot 0, or when the audio port was attached, and comes 60 ms late.
typedef struct {
    Streaming streaming;
    void *context;
    // It may leave samples as they are, which is silent. They are lost unless the actor `is_on`.
    void (*play)(void *context, float *samples, size_t count, bool is_on);
    // Unless the actor `is_on`, they are silent.
    void (*record)(void *context, const float *samples, size_t count, size_t clipped, bool is_on);
} AudioPort;

// Before the emulator is made, for an actor whose device may not stream.
void give_sound_card(Scenario *scenario, unsigned actor);

// The actor's device must stream, and it must have no audio port yet.
void emulator_attach_audio_port(Emulator *emulator, unsigned actor, AudioPort audio_port);

// How long the last of one actor's sound to reach another at that time has taken. The time is from
// the start of slot 0, and is recent.
double emulator_last_delay_s(Emulator *emulator, unsigned from, unsigned to, double time_s);
