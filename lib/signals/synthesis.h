// Waveform synthesis: the real samples that a set of signals and noise make together.
#pragma once

#include "lib/core/random.h"
#include "lib/signals/emission.h"
#include "proto/seajam.pb-c.h"

// One signal as it arrives. Frequencies are shares of the sample rate, and times are in samples
// from the window's start. Either may reach outside the window or outside [0, 0.5]; the part that
// does is not heard.
typedef struct {
    Waveform waveform;
    double low, high;
    double start, end;
    double power; // the mean square of its samples while it lasts
} Signal;

typedef struct Synthesiser Synthesiser;

Synthesiser *synthesiser_create(size_t length);
void synthesiser_destroy(Synthesiser *synthesiser);

// Add any number of sounds and Gaussian noise, then finish. `noise` gives the noise's power in each
// of `noise_count` equal parts of [0, 0.5]. Symbols and phases come from `random`.
void synthesiser_add(Synthesiser *synthesiser, const Emission *emission, Random *random);
void synthesiser_add_noise(Synthesiser *synthesiser, const double *noise, size_t noise_count,
                           Random *random);
void synthesiser_finish(Synthesiser *synthesiser, float *samples);

// In the units of `width`.
double psk_symbol_rate(Waveform waveform, double width);

// What a signal stands for. Its carrier is a little off the centre, as a real oscillator's is.
Emission signal_emission(const Signal *signal, Random *random);
