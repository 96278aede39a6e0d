// libseajam: a whole run in this one process. The actors are the same behaviours as over sockets,
// and are handed their messages directly.
#pragma once

#include "channel-emu/output/run.h"
#include "lib/actor/actor.h"

typedef struct Sim Sim;

// Whoever plays an actor. The plan is only borrowed, and NULL fails the run.
typedef struct {
    void *context;
    const Plan *(*answer)(void *context, const Wake *wake, Error *error);
} Player;

// A player may give this in place of a plan, and bring the plan to sim_answer() before the next
// step.
extern const Plan plan_to_follow;

// A new actor with the role's shipped behaviour. NULL for a modem, which is nothing without its
// host.
Actor *sim_shipped_actor(Role role);

// Fails, as bad input, if the scenario has modems or UDP ports, which need processes of their own.
bool sim_can_play(const Scenario *scenario, Error *error);

// The scenario and the options' folder must outlive it.
Sim *sim_create(const Scenario *scenario, const RunOptions *options, Error *error);

// Call these before the first step. An actor that nobody takes over has its shipped behaviour.
void sim_observe(Sim *sim, Observer observer);
void sim_take_over(Sim *sim, unsigned actor, Player player);

Emulator *sim_emulator(const Sim *sim);
bool sim_is_over(const Sim *sim);
// Goes on until some actors have answered, or a slot begins.
bool sim_step(Sim *sim, Error *error);
bool sim_answer(Sim *sim, unsigned actor, const Plan *plan, Error *error);
// Steps to the end.
bool sim_play(Sim *sim, Error *error);

// As run_finish(): it saves the results, gives the summary, and frees the sim.
bool sim_finish(Sim *sim, bool went_well, json_t **summary, Error *error);

// All of the above, with the shipped behaviours. The summary is NULL if the run never began.
bool sim_run(const Scenario *scenario, const RunOptions *options, json_t **summary, Error *error);
