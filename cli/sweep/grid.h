// A sweep's scenarios, one for each setting. All are read before the first run, so that a bad value
// fails at once and a later edit to the file changes nothing.
#pragma once

#include "cli/scenarios.h"
#include "cli/sweep/design.h"

typedef struct {
    Design *design; // borrowed
    LIST(Scenario *) scenarios;
} Grid;

// The design has its axes and seeds; this fills in the rest. Release the grid even if it fails.
bool grid_open(Grid *grid, Design *design, const char *scenario, const Settings *settings,
               Error *error);
void grid_release(Grid *grid);

// Fails unless a journal's design is this sweep's. If both drew their seeds, the journal's stands.
bool grid_resume(const Grid *grid, const Design *found, Error *error);

// The most that a row can take, with its NUL.
size_t grid_row_size(const Grid *grid);

// A run's row for the journal.
void grid_write_row(const Grid *grid, size_t run, json_t *summary, char *row);

// Plays one run, and writes its row.
bool grid_play(const Grid *grid, size_t run, char *row, Error *error);
