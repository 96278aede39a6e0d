// The sum holds positive frequencies alone. Centred on 0, they fill half of what its rate can hold,
// and so a short kernel interpolates them.
#include "lib/signals/convolver.h"

#include "lib/core/memory.h"
#include "lib/core/vectorised.h"
#include "lib/signals/phasor.h"

enum { TAPS = 16, PHASES = 256, CHUNK = 64 };

// Spectra and the sum have all their real parts, and then all the imaginary ones.
struct Convolver {
    size_t length, bins; // the latter is padded to whole knots
    RealFft *forward;
    Fft *inverse;
    float *taper, *sum;
    float kernel[PHASES + 1][TAPS];
};

static double bessel_i0(double x) {
    double sum = 1, term = 1;
    for (int k = 1; term > 1e-9 * sum; k++)
        sum += term *= x * x / (4 * k * k);
    return sum;
}

// A sinc under Kaiser's window, whose images lie 105 dB down.
static float kernel_at(double t) {
    const double beta = 12;
    double x = 2 * t / TAPS;
    return (t ? sin(M_PI * t) / (M_PI * t) : 1) * bessel_i0(beta * sqrt(1 - x * x)) /
           bessel_i0(beta);
}

// From 0 to 1, as the integral of sin⁴.
static float smooth_step(double x) {
    return x <= 0 ? 0 : x >= 1 ? 1 : x - (8 * sin(2 * M_PI * x) - sin(4 * M_PI * x)) / (12 * M_PI);
}

Convolver *convolver_create(size_t length) {
    size_t bins = (convolver_knots(length) - 1) * KNOT_BINS;
    Convolver *convolver = NEW(Convolver);
    *convolver = (Convolver){length,
                             bins,
                             real_fft_create(length),
                             fft_create(length, 1),
                             NEW_ARRAY(float, length),
                             NEW_ARRAY(float, 2 * bins)};
    for (size_t i = 0; i < length; i++)
        convolver->taper[i] =
            2 * smooth_step(fmin(i, length - i) / length / (0.5 - CONVOLVER_REACH)) / length;
    for (int phase = 0; phase <= PHASES; phase++)
        for (int tap = 0; tap < TAPS; tap++)
            convolver->kernel[phase][tap] =
                kernel_at((double)phase / PHASES + TAPS / 2.0 - 1 - tap);
    return convolver;
}

void convolver_destroy(Convolver *convolver) {
    real_fft_destroy(convolver->forward);
    fft_destroy(convolver->inverse);
    free(convolver->taper);
    free(convolver->sum);
    free(convolver);
}

float *convolver_block(Convolver *convolver) {
    return convolver->forward->samples;
}

VECTORISED float *convolver_transform(Convolver *convolver, float *reused) {
    RealFft *fft = convolver->forward;
    float *spectrum = reused ?: NEW_ARRAY(float, 2 * convolver->bins);
    for (size_t i = 0; i < fft->length; i++)
        fft->samples[i] *= convolver->taper[i];
    real_fft_forward(fft);
    fft->bins[0] /= 2; // these two have no mirror images
    fft->bins[fft->bin_count - 1] /= 2;
    for (size_t bin = 0; bin < fft->bin_count; bin++) {
        spectrum[bin] = crealf(fft->bins[bin]);
        spectrum[convolver->bins + bin] = cimagf(fft->bins[bin]);
    }
    return spectrum;
}

VECTORISED static void fade_in(float *re, float *im, int count, int direction) {
    for (int i = 0; i < count; i++) {
        float x = (float)i / (float)count, kept = x * x * x * (10 + x * (6 * x - 15));
        re[i * direction] *= kept;
        im[i * direction] *= kept;
    }
}

void convolver_soften(const Convolver *convolver, float *spectrum, double low_edge,
                      double high_edge) {
    float *re = spectrum, *im = spectrum + convolver->bins;
    size_t top = convolver->length / 2;
    fade_in(re, im, (int)(low_edge * convolver->length), 1);
    fade_in(re + top, im + top, (int)(high_edge * convolver->length), -1);
}

VECTORISED void convolver_add(Convolver *convolver, const float *spectrum, double advance,
                              const Complex *gains) {
    // A knot's gain counts for less and less of the way to the next, whose gain counts for more.
    float own_re[KNOT_BINS], own_im[KNOT_BINS], shares[KNOT_BINS];
    double turns_a_bin = advance / convolver->length;
    for (int bin = 0; bin < KNOT_BINS; bin++) {
        Complex turn = phasor(turns_a_bin * bin);
        own_re[bin] = crealf(turn);
        own_im[bin] = cimagf(turn);
        shares[bin] = (float)bin / KNOT_BINS;
    }
    size_t bins = convolver->bins;
    Complex turn = 1, stride = phasor(turns_a_bin * KNOT_BINS);
    stride *= 1.5f - power_of(stride) / 2; // or its error in size would grow with each knot
    for (size_t first = 0; first < bins; first += KNOT_BINS, gains++, turn = times(turn, stride)) {
        Complex gain = times(turn, gains[0]), rise = times(turn, gains[1] - gains[0]);
        for (size_t i = 0; i < KNOT_BINS; i += LANES) {
            Lanes share = *(Lanes *)&shares[i], a = *(Lanes *)&own_re[i], b = *(Lanes *)&own_im[i];
            Lanes c = crealf(gain) + crealf(rise) * share, d = cimagf(gain) + cimagf(rise) * share;
            Lanes filter_re = a * c - b * d, filter_im = a * d + b * c;
            Lanes re = *(const Lanes *)&spectrum[first + i],
                  im = *(const Lanes *)&spectrum[bins + first + i];
            *(Lanes *)&convolver->sum[first + i] += re * filter_re - im * filter_im;
            *(Lanes *)&convolver->sum[bins + first + i] += re * filter_im + im * filter_re;
        }
    }
}

static void keep_band(Convolver *convolver, const Readout *readout) {
    for (size_t bin = 0; bin < convolver->bins; bin++) {
        double frequency = (double)bin / convolver->length;
        float kept =
            smooth_step(fmin(frequency - readout->low, readout->high - frequency) / readout->edge);
        convolver->sum[bin] *= kept;
        convolver->sum[convolver->bins + bin] *= kept;
    }
}

// Gives the sum's samples, shifted down by a quarter of their rate.
VECTORISED static const Complex *take_sum(Convolver *convolver) {
    Fft *fft = convolver->inverse;
    size_t quarter = fft->length / 4;
    const float *re = convolver->sum, *im = re + convolver->bins;
    for (size_t bin = 0; bin < quarter; bin++)
        fft->bins[3 * quarter + bin] = __builtin_complex(re[bin], im[bin]);
    for (size_t bin = quarter; bin <= 2 * quarter; bin++)
        fft->bins[bin - quarter] = __builtin_complex(re[bin], im[bin]);
    memset(convolver->sum, 0, 2 * convolver->bins * sizeof *convolver->sum);
    fft_inverse(fft);
    return fft->samples;
}

// As a Readout, but of the sum's own samples.
typedef struct {
    const float *re, *im;
    double first, step, turns, shift;
} Reading;

VECTORISED static void read_at_any_rate(const Convolver *convolver, const Reading *reading,
                                        size_t count, float *samples) {
    const float *re = reading->re, *im = reading->im;
    double first = reading->first, step = reading->step;
    double turns = reading->turns, shift = reading->shift;
    Complex ramp[CHUNK];
    for (int i = 0; i < CHUNK; i++)
        ramp[i] = phasor(i * shift);
    for (size_t done = 0; done < count; done += CHUNK) {
        Complex carriers[CHUNK], carrier = phasor(turns + (double)done * shift);
        int wholes[CHUNK], phases[CHUNK];
        float shares[CHUNK];
        for (int i = 0; i < CHUNK; i++) {
            double place = first + ((double)done + i) * step;
            carriers[i] = times(carrier, ramp[i]);
            wholes[i] = (int)place;
            phases[i] = (int)((place - wholes[i]) * PHASES);
            shares[i] = (place - wholes[i]) * PHASES - phases[i];
        }
        int most = count - done < CHUNK ? (int)(count - done) : CHUNK;
        float products[CHUNK][LANES];
        for (int i = 0; i < most; i++) {
            Lanes sums = {0};
            for (int tap = 0, from = wholes[i] - TAPS / 2 + 1; tap < TAPS; tap += LANES) {
                Lanes before = *(const Lanes *)&convolver->kernel[phases[i]][tap],
                      after = *(const Lanes *)&convolver->kernel[phases[i] + 1][tap];
                sums += (before + (after - before) * shares[i]) *
                        (*(const Lanes *)&re[from + tap] * crealf(carriers[i]) -
                         *(const Lanes *)&im[from + tap] * cimagf(carriers[i]));
            }
            *(Lanes *)products[i] = sums;
        }
        for (int i = 0; i < most; i++) {
            const float *p = products[i];
            samples[done + i] += ((p[0] + p[1]) + (p[2] + p[3])) + ((p[4] + p[5]) + (p[6] + p[7]));
        }
    }
}

// With no Doppler, the rate is mostly a multiple of the sum's. Samples that are that many apart
// then share a kernel, and are made LANES at a time.
VECTORISED static void read_at_multiple(const Convolver *convolver, const Reading *reading,
                                        size_t multiple, size_t count, float *samples) {
    float ramp_re[LANES], ramp_im[LANES];
    double stride = (double)multiple * reading->shift;
    for (int lane = 0; lane < LANES; lane++) {
        Complex turn = phasor(lane * stride);
        ramp_re[lane] = crealf(turn);
        ramp_im[lane] = cimagf(turn);
    }
    double _Complex leap = cexp(2 * M_PI * I * LANES * stride);
    for (size_t part = 0; part < multiple; part++) {
        double place = reading->first + (double)part * reading->step;
        double phase = (place - floor(place)) * PHASES;
        const float *before = convolver->kernel[(int)phase],
                    *after = convolver->kernel[(int)phase + 1];
        float kernel[TAPS];
        for (int tap = 0; tap < TAPS; tap++)
            kernel[tap] = before[tap] + (after[tap] - before[tap]) * (float)(phase - floor(phase));
        double _Complex carrier = phasor(reading->turns + (double)part * reading->shift);
        int from = (int)place - TAPS / 2 + 1;
        for (size_t i = part; i < count; from += LANES, carrier *= leap) {
            Lanes re = {0}, im = {0}, a = *(Lanes *)ramp_re, b = *(Lanes *)ramp_im;
            for (int tap = 0; tap < TAPS; tap++) {
                re += kernel[tap] * *(const Lanes *)&reading->re[from + tap];
                im += kernel[tap] * *(const Lanes *)&reading->im[from + tap];
            }
            Lanes heard = (re * a - im * b) * (float)creal(carrier) -
                          (re * b + im * a) * (float)cimag(carrier);
            for (int lane = 0; lane < LANES && i < count; lane++, i += multiple)
                samples[i] += heard[lane];
        }
    }
}

VECTORISED void convolver_read(Convolver *convolver, const Readout *readout, size_t count,
                               float *samples) {
    if (readout->low + readout->edge > 0 || readout->high - readout->edge < 0.5)
        keep_band(convolver, readout);
    const Complex *sum = take_sum(convolver);
    // The forward transform's buffers are free.
    float *re = convolver->forward->samples, *im = (float *)convolver->forward->bins;
    for (size_t i = 0; i < convolver->length; i++) {
        re[i] = crealf(sum[i]);
        im[i] = cimagf(sum[i]);
    }
    double first = readout->place + convolver->length / 2.0, step = readout->step;
    Reading reading = {re, im, first, step, readout->turns + first / 4, readout->shift + step / 4};
    double multiple = round(1 / step);
    if (fabs(multiple * step - 1) < 1e-12)
        read_at_multiple(convolver, &reading, (size_t)multiple, count, samples);
    else
        read_at_any_rate(convolver, &reading, count, samples);
}
