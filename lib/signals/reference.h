// The scenes on which detectors are scored. Each holds a BPSK signal, a QPSK signal and a jammer
// 0 to 6 dB above them, so it needs three sub-bands or more.
#pragma once

#include "lib/signals/window.h"

// The sub-band of each. The jammer may share one with a signal.
typedef struct {
    unsigned bpsk, qpsk, jammer;
} Layout;

// The paper's three layouts in five sub-bands: the jammer alone, on the QPSK, and on the BPSK.
extern const Layout paper_layouts[3];

// A tone jammer and white noise, in a given layout.
void reference_render(Window *window, Layout layout, double snr_db, Random *random);

// The same in one of the three layouts, with the sub-bands shuffled.
Scene scene_reference;
// With a jammer as wide as its sub-band in place of the tone.
Scene scene_noise_jammer, scene_chirp_jammer;
// With two echoes of 0.3 to 0.7 within 5 ms (at 48 kHz), up to 2 m/s of Doppler on each path,
// noise that falls by 17 dB a decade, and impulses in 0.5% of the samples.
Scene scene_ocean_mix;
