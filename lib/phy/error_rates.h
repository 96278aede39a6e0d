// How often a receiver errs: in the bits that it decodes, and in sensing. Ratios are linear.
#pragma once

#include <stdbool.h>

// Coherent BPSK or QPSK in Gaussian noise.
double bit_error_rate(double eb_n0);

// The same under a tone of `tone_to_signal` times the signal's power, averaged over the tone's
// phase (eq. 2 of the detection paper).
double tone_bit_error_rate(double eb_n0, double tone_to_signal, bool qpsk);

// The chance that an energy detector, set to `false_alarm`, reads busy under a noise-like signal.
// `time_bandwidth` is the window in seconds times the width in Hz.
double energy_busy_chance(double snr, double time_bandwidth, double false_alarm);
