// The model reader. A model that it accepts must also give sound verdicts.
#include "lib/core/random.h"
#include "lib/detection/detector.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>

enum { KEPT = 256 };

static void classify_noise(const Model *model) {
    float samples[KEPT], confidence;
    uint32_t indices[KEPT];
    Random random = random_from_number(1, "noise", 0);
    for (uint32_t i = 0; i < KEPT; i++) {
        samples[i] = random_normal(&random) + (i % 4 ? -1 : 3);
        indices[i] = i;
    }
    Verdict verdict;
    Detector *detector = detector_create(model, 1);
    detector_classify(detector, samples, indices, KEPT, &verdict, &confidence);
    detector_destroy(detector);
    if (!(confidence >= 0 && confidence <= 1))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Model *model = model_parse((const char *)bytes, size, &(Error){0});
    if (model)
        classify_noise(model);
    model_destroy(model);
    return 0;
}
