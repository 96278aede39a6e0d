// Judges the runs of one scenario: its programs, its losses and its expectations. It prints a line
// for each case that it adds.
#pragma once

#include "cli/junit.h"
#include "lib/scenario/scenario.h"

typedef struct {
    const char *suite;
    const Scenario *scenario;
    TestCases *cases;
    int64_t runs;    // as many seeds, from the scenario's own, as any expectation asks for
    json_t *results; // the summary's `expectations`, from the latest run
    struct Measure *measures;
} Referee;

Referee referee_create(const char *suite, const Scenario *scenario, TestCases *cases);
void referee_release(Referee *referee);

// For any run that gave a summary, while the scenario still has its seed.
void referee_programs(Referee *referee, const json_t *summary);
// For one that also went well. `run` counts the seeds from 0, and they may come in any order.
void referee_run(Referee *referee, const json_t *summary, int64_t run);

// Once all the runs are in.
void referee_expectations(Referee *referee);
