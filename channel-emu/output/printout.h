// A run's summary as text.
#pragma once

#include <jansson.h>

// As in summary.json. The caller frees it.
char *summary_text(const json_t *summary);

// For people: throughput, losses by cause, the sniffers' scores, and where the results are.
// `folder` may be NULL.
void printout_summary(FILE *file, json_t *summary, const char *folder);

// One line for one of the summary's `expectations`, with the value that was measured.
void printout_expectation(FILE *file, const json_t *expectation);

// One line on an ended member of the summary's `programs`.
void printout_program(FILE *file, const char *name, const json_t *outcome);
