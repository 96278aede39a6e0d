#include "sim/sweep/means.h"

// In the order of the runs, so that the last digit does not depend on which finished first.
const Mean *means_of(Means *means, size_t setting) {
    if (means->row && means->setting == setting)
        return means->row;
    const Design *design = &means->journals->design;
    free(means->row);
    means->row = NEW_ARRAY(Mean, design->metrics.count);
    means->setting = setting;
    for (int64_t seed = 0; seed < design->seeds; seed++) {
        const char *cell = means->journals->rows[setting * design->seeds + seed];
        for (size_t metric = 0; metric < design->metrics.count; metric++) {
            cell = (const char *)rawmemchr(cell, ',') + 1;
            if (!strchr(",;\n", *cell))
                mean_add(&means->row[metric], strtod(cell, NULL));
        }
    }
    return means->row;
}

void means_release(Means *means) {
    free(means->row);
}
