#include "lib/recordings/clip.h"

#include "lib/recordings/sound_file.h"
#include "lib/signals/spectrum.h"

static const double resolution_hz = 10, joint_s = 0.05;

static bool read_whole(SoundReader *reader, Arena *arena, Clip *clip, Error *error) {
    enum { STEP = 1 << 16 };
    float *samples = NULL;
    bool read = true;
    for (size_t count = STEP; read && count == STEP; clip->count += count) {
        samples = reallocate(samples, clip->count + STEP, sizeof *samples);
        read = sound_read(reader, samples + clip->count, &count, error) &&
               (clip->count + count <= CLIP_LIMIT_SAMPLES ||
                FAIL(error, STATUS_BAD_INPUT, "it is longer than the limit of %.0f s at its rate",
                     floor(CLIP_LIMIT_SAMPLES / clip->rate_hz)));
    }
    if (read)
        clip->samples =
            memcpy(ARENA_ARRAY(arena, float, clip->count), samples, clip->count * sizeof *samples);
    free(samples);
    return read;
}

static bool normalise(Clip *clip, Error *error) {
    double sum = 0, energy = 0, count = (double)clip->count;
    for (size_t i = 0; i < clip->count; i++)
        sum += clip->samples[i];
    for (size_t i = 0; i < clip->count; i++)
        energy += pow(clip->samples[i] - sum / count, 2);
    for (size_t i = 0; energy > 0 && i < clip->count; i++)
        clip->samples[i] = (float)((clip->samples[i] - sum / count) / sqrt(energy / count));
    return energy > 0 || FAIL(error, STATUS_BAD_INPUT, "it holds no sound");
}

// As it loops.
static void measure(Clip *clip, Arena *arena) {
    RealFft *fft = real_fft_create(fft_fast_length(lround(clip->rate_hz / resolution_hz)));
    double *densities = ARENA_ARRAY(arena, double, fft->bin_count);
    float *block = NEW_ARRAY(float, fft->length);
    for (size_t first = 0; first < clip->count; first += fft->length / 2) {
        for (size_t i = 0; i < fft->length; i++)
            block[i] = clip->samples[(first + i) % clip->count];
        spectrum_add(fft, block, fft->length, densities);
    }
    double step_hz = clip->rate_hz / (double)fft->length;
    Occupied bins = spectrum_occupied(densities, 0, fft->bin_count);
    for (size_t bin = 0; bin < fft->bin_count; bin++)
        densities[bin] /= bins.power * step_hz;
    clip->spectrum = (Spectrum){densities, step_hz, clip->rate_hz / 2};
    clip->span = span_of_bins(bins.first, bins.end, step_hz);
    free(block);
    real_fft_destroy(fft);
}

Clip *clip_load(const char *path, Arena *arena, char **warning, Error *error) {
    *warning = NULL;
    SoundReader *reader = sound_open(path, 0, error);
    if (!reader)
        return NULL;
    Clip *clip = ARENA_ARRAY(arena, Clip, 1);
    clip->rate_hz = sound_format(reader).rate_hz;
    bool loaded = read_whole(reader, arena, clip, error) && normalise(clip, error);
    *warning = sound_close(reader);
    if (loaded)
        measure(clip, arena);
    return loaded ? clip : NULL;
}

void clip_join_ends(Clip *clip) {
    size_t joint = (size_t)fmin(joint_s * clip->rate_hz, (double)clip->count / 4);
    clip->count -= joint;
    for (size_t i = 0; i < joint; i++) {
        double angle = M_PI_2 * (double)i / (double)joint;
        clip->samples[i] =
            (float)(sin(angle) * clip->samples[i] + cos(angle) * clip->samples[clip->count + i]);
    }
}
