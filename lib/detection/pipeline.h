// What comes before a model's net: kept samples in, a row of features for each sub-band out.
#pragma once

#include "lib/detection/detector.h"
#include "lib/signals/fft.h"
#include "lib/signals/sampling.h"

// What a pipeline notes about a sub-band, besides its features.
typedef struct {
    bool occupied; // if not, it is empty whatever the net makes of it
    Measures sound;
} Note;

typedef struct {
    const char *name;
    unsigned feature_count;
    unsigned class_count;
    const Verdict *classes; // of the net's outputs, in order

    void *(*create)(unsigned subbands);
    void (*destroy)(void *state);
    // The samples have no offset, and unit power. The notes start zeroed.
    void (*describe)(void *state, Kept kept, float *features, Note *notes);
    // The latest window's, up to half the sample rate. A pipeline need not have this.
    const Complex *(*spectrum)(const void *state);
} Pipeline;

extern const Pipeline paper_pipeline, default_pipeline;

// A pipeline at work on windows of some number of sub-bands.
typedef struct {
    const Pipeline *pipeline;
    unsigned subbands;
    void *state;
    float *normalised;
    float *features; // a row for each sub-band
    Note *notes;
} Extractor;

Extractor *extractor_create(const Pipeline *pipeline, unsigned subbands);
void extractor_destroy(Extractor *extractor);

// Fills in `features` and `notes`, whatever the samples' gain and offset. In a window that is
// silent, or not finite, nothing is occupied.
void extractor_run(Extractor *extractor, Kept kept);
