#include "lib/detection/detector.h"

#include "lib/core/memory.h"
#include "lib/detection/model.h"
#include "lib/signals/window.h"

struct Detector {
    const Model *model;
    Extractor *extractor;
    float *probabilities; // a row of the net's outputs for each sub-band
    Belief *beliefs;
};

size_t detector_window_length(unsigned subbands) {
    return window_length(subbands);
}

Detector *detector_create(const Model *model, unsigned subbands) {
    Detector *detector = NEW(Detector);
    *detector = (Detector){model, extractor_create(model->pipeline, subbands),
                           NEW_ARRAY(float, subbands * model->pipeline->class_count),
                           NEW_ARRAY(Belief, subbands)};
    return detector;
}

void detector_destroy(Detector *detector) {
    if (!detector)
        return;
    extractor_destroy(detector->extractor);
    free(detector->probabilities);
    free(detector->beliefs);
    free(detector);
}

void detector_weigh(Detector *detector, Kept kept, Belief *beliefs) {
    Extractor *extractor = detector->extractor;
    const Pipeline *pipeline = extractor->pipeline;
    extractor_run(extractor, kept);
    network_predict(detector->model->network, extractor->features, extractor->subbands,
                    detector->probabilities);
    for (unsigned subband = 0; subband < extractor->subbands; subband++) {
        const float *row = detector->probabilities + subband * pipeline->class_count;
        const Note *note = &extractor->notes[subband];
        beliefs[subband] = (Belief){.of[VERDICT__EMPTY] = !note->occupied, .sound = note->sound};
        for (unsigned i = 0; i < pipeline->class_count && note->occupied; i++)
            beliefs[subband].of[pipeline->classes[i]] = row[i];
    }
}

void detector_classify(Detector *detector, const float *samples, const uint32_t *indices,
                       size_t count, Verdict *verdicts, float *confidences) {
    detector_weigh(detector, (Kept){samples, indices, count}, detector->beliefs);
    for (unsigned subband = 0; subband < detector->extractor->subbands; subband++) {
        verdicts[subband] = belief_verdict(&detector->beliefs[subband]);
        confidences[subband] = detector->beliefs[subband].of[verdicts[subband]];
    }
}

float belief_in_jammer(const Belief *belief) {
    float sum = 0;
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
        sum += verdict_is_illicit(verdict) ? belief->of[verdict] : 0;
    return sum;
}

Verdict belief_likeliest(const Belief *belief, bool jammed) {
    Verdict best = jammed ? VERDICT__JAMMED : VERDICT__EMPTY;
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (verdict_is_illicit(verdict) == jammed && belief->of[verdict] > belief->of[best])
            best = verdict;
    return best;
}

Verdict belief_verdict(const Belief *belief) {
    return belief_likeliest(belief, belief_in_jammer(belief) > 0.5f);
}
