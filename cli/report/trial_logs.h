// Joins the logs of a trial's nodes, each kept by a clock of its own.
#pragma once

#include "lib/scenario/scenario.h"

#include <jansson.h>

// What trial.json holds of the measurements. The caller owns it.
json_t *trial_logs_join(const Scenario *scenario, Names folders, Error *error);
