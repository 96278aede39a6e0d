// What `seajam link` and a run's report show of the water between two actors.
#pragma once

#include "lib/scenario/scenario.h"

#include <jansson.h>

// Its loss, first delay and spread, and its paths. The caller owns the result.
json_t *ocean_link_json(const Scenario *scenario, unsigned from, unsigned to, double frequency_hz);

// The same, with what ocean.js needs to draw the profile, the rays, and the loss all around.
json_t *ocean_picture_json(const Scenario *scenario, unsigned from, unsigned to,
                           double frequency_hz);

// That of the first link, as FOLDER/ocean.json for the run's report. A straight sea has none.
bool ocean_picture_save(const Scenario *scenario, const char *folder, Error *error);

// The caller owns the picture, which is NULL if the folder has none.
bool ocean_picture_load(const char *folder, json_t **picture, Error *error);
