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
} Judge;

Judge judge_create(const char *suite, const Scenario *scenario, TestCases *cases);
void judge_release(Judge *judge);

// For any run that gave a summary, while the scenario still has its seed.
void judge_programs(Judge *judge, const json_t *summary);
// For one that also went well. `run` counts the seeds from 0, and they may come in any order.
void judge_run(Judge *judge, const json_t *summary, int64_t run);

// Once all the runs are in.
void judge_expectations(Judge *judge);
