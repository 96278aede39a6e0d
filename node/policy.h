// A policy picks the channel that a node senses, and sends on, in each slot. A new one is a file in
// policies/ and a row in the table in policy.c.
#pragma once

#include "lib/actor/actor.h"

enum { NO_CHANNEL = -1 };

typedef enum {
    OUTCOME_SILENT, // it read busy
    OUTCOME_IDLE,   // it read idle, and no Ack was to be had: nothing was sent, or a broadcast
    OUTCOME_FAILED,
    OUTCOME_ACKED,
} Outcome;

// Only `name` and `choose` are required. With no `create`, the state is NULL.
typedef struct {
    const char *name;
    void *(*create)(Actor *actor);
    void (*destroy)(void *state);

    // Gives a channel. Slots ascend, but may skip.
    int (*choose)(void *state, Actor *actor, int64_t slot);
    // How the latest choice went. It comes before the next choice, unless the slot was missed.
    void (*learn)(void *state, Actor *actor, unsigned channel, Outcome outcome);
    // A sniffer's verdicts on a slot that is over. They come after that slot's `learn`.
    void (*hear_report)(void *state, Actor *actor, const Verdicts *verdicts);

    // How many of the warm-up's last slots it wants to sense in.
    int64_t (*warmup_slots)(const Setup *setup);
    // How many slots it sits out before its next choice. The node sleeps through them.
    int64_t (*rest)(Actor *actor);
    // It does not sense, and listens only on its `channel`.
    bool blind;
} Policy;

// Ends with NULL.
extern const Policy *const policies[];

// NULL if there is none of that name.
const Policy *policy_find(const char *name);
