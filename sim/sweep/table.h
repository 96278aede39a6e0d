// A sweep's means, and the few of them that fit on a terminal.
#pragma once

#include "sim/sweep/means.h"

enum { HEADLINE_LIMIT = 6 };

typedef struct {
    const Design *design;
    Means *means;
    // The metrics to show first, and perhaps the slot's length.
    size_t headlines[HEADLINE_LIMIT + 1];
    bool *is_ever_above_zero; // for each metric, while those are being chosen
    size_t headline_count;
} Table;

// It borrows the means.
Table table_create(Means *means);

// As means_of(), so it is quickest to go setting by setting.
const Mean *table_mean(const Table *table, size_t setting, size_t metric);

void table_print(const Table *table, FILE *file);
