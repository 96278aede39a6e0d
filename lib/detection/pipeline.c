#include "lib/detection/pipeline.h"

#include "lib/core/memory.h"
#include "lib/signals/window.h"

#include <math.h>
#include <string.h>

// Fewer samples than this say nothing.
enum { FEWEST_SAMPLES = 16 };

Extractor *extractor_create(const Pipeline *pipeline, unsigned subbands) {
    Extractor *extractor = NEW(Extractor);
    *extractor = (Extractor){pipeline,
                             subbands,
                             pipeline->create(subbands),
                             NEW_ARRAY(float, window_length(subbands)),
                             NEW_ARRAY(float, subbands * pipeline->feature_count),
                             NEW_ARRAY(Note, subbands)};
    return extractor;
}

void extractor_destroy(Extractor *extractor) {
    if (!extractor)
        return;
    extractor->pipeline->destroy(extractor->state);
    free(extractor->normalised);
    free(extractor->features);
    free(extractor->notes);
    free(extractor);
}

// In double precision, which holds the square of any float. Gives the variance that they had, or
// 0 if they say nothing.
static double normalise(Kept kept, float *normalised) {
    if (kept.count < FEWEST_SAMPLES)
        return 0;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < kept.count; i++) {
        double value = (double)kept.values[i] - kept.values[0];
        sum += value;
        squares += value * value;
    }
    double mean = sum / kept.count, variance = squares / kept.count - mean * mean;
    if (!isfinite(variance) || variance <= 0)
        return 0;
    double offset = mean + kept.values[0], scale = 1 / sqrt(variance);
    for (size_t i = 0; i < kept.count; i++)
        normalised[i] = (kept.values[i] - offset) * scale;
    return variance;
}

static void restore_gain(Measures *sound, float gain_db) {
    sound->level_db += gain_db;
    sound->rest_db += gain_db;
    for (int cell = 0; cell < SOUND_CELLS; cell++)
        sound->cells_db[cell] += gain_db;
    for (int line = 0; line < LINE_LIMIT; line++)
        sound->lines.levels_db[line] += gain_db;
}

void extractor_run(Extractor *extractor, Kept kept) {
    memset(extractor->notes, 0, extractor->subbands * sizeof *extractor->notes);
    double variance = normalise(kept, extractor->normalised);
    if (variance == 0)
        return;
    kept.values = extractor->normalised;
    extractor->pipeline->describe(extractor->state, kept, extractor->features, extractor->notes);
    float gain_db = 10 * log10(variance);
    for (unsigned subband = 0; subband < extractor->subbands; subband++)
        restore_gain(&extractor->notes[subband].sound, gain_db);
}
