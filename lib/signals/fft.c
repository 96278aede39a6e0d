#include "lib/signals/fft.h"

#include "lib/core/memory.h"

#include <fftw3.h>
#include <string.h>

// Measured plans differ from run to run, and so would the results.
static const unsigned PLANNING = FFTW_ESTIMATE;

static void *aligned_zeros(size_t size) {
    void *block = fftwf_malloc(size);
    if (!block)
        memory_ran_out();
    return memset(block, 0, size);
}

RealFft *real_fft_create(size_t length) {
    RealFft *fft = NEW(RealFft);
    fft->length = length;
    fft->bin_count = length / 2 + 1;
    fft->samples = aligned_zeros(length * sizeof(float));
    fft->bins = aligned_zeros(fft->bin_count * sizeof(Complex));
    fft->forward = fftwf_plan_dft_r2c_1d(length, fft->samples, fft->bins, PLANNING);
    fft->inverse = fftwf_plan_dft_c2r_1d(length, fft->bins, fft->samples, PLANNING);
    return fft;
}

void real_fft_destroy(RealFft *fft) {
    if (!fft)
        return;
    fftwf_destroy_plan(fft->forward);
    fftwf_destroy_plan(fft->inverse);
    fftwf_free(fft->samples);
    fftwf_free(fft->bins);
    free(fft);
}

void real_fft_forward(RealFft *fft) {
    fftwf_execute(fft->forward);
}

void real_fft_inverse(RealFft *fft) {
    fftwf_execute(fft->inverse);
}

static fftwf_plan plan_batch(int length, int batch, Complex *from, Complex *to, int sign) {
    return fftwf_plan_many_dft(1, &length, batch, from, NULL, 1, length, to, NULL, 1, length, sign,
                               PLANNING);
}

Fft *fft_create(size_t length, size_t batch) {
    Fft *fft = NEW(Fft);
    fft->length = length;
    fft->samples = aligned_zeros(length * batch * sizeof(Complex));
    fft->bins = aligned_zeros(length * batch * sizeof(Complex));
    fft->forward = plan_batch(length, batch, fft->samples, fft->bins, FFTW_FORWARD);
    fft->inverse = plan_batch(length, batch, fft->bins, fft->samples, FFTW_BACKWARD);
    return fft;
}

void fft_destroy(Fft *fft) {
    if (!fft)
        return;
    fftwf_destroy_plan(fft->forward);
    fftwf_destroy_plan(fft->inverse);
    fftwf_free(fft->samples);
    fftwf_free(fft->bins);
    free(fft);
}

void fft_forward(Fft *fft) {
    fftwf_execute(fft->forward);
}

void fft_inverse(Fft *fft) {
    fftwf_execute(fft->inverse);
}

size_t fft_fast_length(size_t least) {
    for (size_t multiple = least ? (least + 15) / 16 : 1;; multiple++) {
        size_t rest = multiple;
        for (size_t factor = 2; factor <= 5; factor++)
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1)
            return 16 * multiple;
    }
}
