// A sweep's learning curves. A run's follow its metrics in the journal's row, each as
// `;METRIC:SLOTS:VALUE:VALUE...`, with the metric's index.
#pragma once

#include "channel-emu/output/learning.h"
#include "cli/sweep/journal.h"

enum { CURVES_ROW_BYTES = CURVE_LIMIT * (CURVE_POINT_LIMIT + 2) * 16 };

// Writes those of a summary at `row`, and gives their end.
char *curves_write(const Design *design, json_t *summary, char *row);

// For the report: a list of {metric, settings}, with null or a list of [slot, mean, margin] for
// each setting. It is empty for journals that have no curves. The caller owns it.
json_t *curves_json(const Journals *journals);
