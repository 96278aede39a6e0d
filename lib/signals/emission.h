// One sound in full detail, and its complex envelope. Frequencies are shares of the sample rate,
// and times are in samples from the window's start.
#pragma once

#include "lib/core/random.h"
#include "lib/signals/fft.h"

typedef enum { FORM_TONE, FORM_BPSK, FORM_QPSK, FORM_FSK, FORM_NOISE, FORM_CHIRP } Form;

enum { ECHO_LIMIT = 6 };

typedef struct {
    double gain, delay; // past a twelfth of the window, the sound wraps round
    double shift;       // of its frequency from the direct path's, by a Doppler of its own
    double fading;      // the share by which its gain changes in a window
} Echo;

// What is left zero has no effect.
typedef struct {
    Form form;
    double centre;
    double width;   // it is cut off at no less than this either side of the centre; noise and
                    // chirps fill half of that
    double rate;    // symbols, or a chirp's sweeps, a sample; a negative rate sweeps down
    double rolloff; // of PSK's root-raised-cosine pulses; 0 for square ones
    unsigned tones; // of FSK, at least two, across half the width
    double power;   // of the direct path, while it lasts
    unsigned idle_symbols; // PSK repeats a pattern of this length, as in a preamble,
    double idle_share;     // for this share of its symbols
    double start, end, ramp;
    double glide;                       // the frequency's change a sample
    double vibrato_depth, vibrato_rate; // a swing of the frequency
    double fading_depth, fading_rate;   // a swing of the amplitude, by this share
    unsigned echo_count;
    Echo echoes[ECHO_LIMIT];
} Emission;

// Where an envelope is sampled: at `first`, `first + step` and so on.
typedef struct {
    double first, step;
    double centre; // the frequency that becomes 0
} Grid;

// A stretch of an endless tone, chirp, PSK or FSK, as real samples. Each depends only on the key
// and its own number. Of the emission, only the form, centre, width, rate, roll-off, tones and
// power count.
// A symbol of PSK must last for a multiple of eight samples.
void emission_stretch(const Emission *emission, uint64_t key, int64_t first, size_t count,
                      float *samples);

// Fills `fft->samples` with the envelope, at unit power and without echoes.
void emission_envelope(const Emission *emission, Grid grid, Fft *fft, Random *random);
