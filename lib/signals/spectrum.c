#include "lib/signals/spectrum.h"

#include "lib/signals/phasor.h"

#include <string.h>

// The window is sin⁴, so a loud sound is 75 dB down six bins away.
void spectrum_add(RealFft *fft, const float *samples, size_t count, double *powers) {
    double energy = 0, seen = 0;
    memset(fft->samples, 0, fft->length * sizeof *fft->samples);
    for (size_t i = 0; i < count; i++) {
        float sine = cimagf(phasor((i + 0.5) / count / 2));
        fft->samples[i] = samples[i] * (sine * sine) * (sine * sine);
        energy += (double)samples[i] * samples[i];
    }
    real_fft_forward(fft);
    for (size_t bin = 0; bin < fft->bin_count; bin++)
        seen += power_of(fft->bins[bin]);
    for (size_t bin = 0; seen > 0 && bin < fft->bin_count; bin++)
        powers[bin] += power_of(fft->bins[bin]) * (energy / count / seen);
}

Occupied spectrum_occupied(const double *powers, size_t first, size_t end) {
    Occupied occupied = {first, end};
    for (size_t bin = first; bin < end; bin++)
        occupied.power += powers[bin];
    double tail = 0.005 * occupied.power, below = 0, above = 0;
    while ((below += powers[occupied.first]) < tail)
        occupied.first++;
    while ((above += powers[occupied.end - 1]) < tail)
        occupied.end--;
    return occupied;
}
