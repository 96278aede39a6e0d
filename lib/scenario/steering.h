// Plays a scenario's script during a run, together with the changes that are made live. A live step
// takes the same way whether it has just come or was saved, so a steered run can be repeated.
#pragma once

#include "lib/scenario/proposal.h"
#include "lib/scenario/scenario.h"

typedef struct Steering Steering;

// The scenario must outlive it.
Steering *steering_create(const Scenario *scenario);
void steering_destroy(Steering *steering);

// Call it as each slot begins, from 0 on. It gives NULL if nothing changes then. The step is valid
// until the next call.
const Step *steering_take(Steering *steering, int64_t slot);

// Fails unless all of the scenario's live steps can be taken.
bool steering_rehearse(const Scenario *scenario, Error *error);

// Joins `settings`, an object of paths and values, to the changes that wait for the next slot. It
// fails if they cannot be made, and changes nothing either way. Release the proposal in both cases.
bool steering_propose(const Steering *steering, json_t *settings, Proposal *proposal, Error *error);
// The latest proposal, before another slot begins.
void steering_accept(Steering *steering, const Proposal *proposal);

// How things stand in this slot.
const Sea *steering_sea(const Steering *steering);
const ActorSpec *steering_actor(const Steering *steering, unsigned actor);
Positions steering_route(const Steering *steering, unsigned actor); // what is left of it

// For the summary: the foreseen steps, and the live ones so far. The caller owns it.
json_t *steering_script_json(const Steering *steering);
