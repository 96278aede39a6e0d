// A policy decides what a node does with each chance that its MAC gives it. A new one is a file in
// policies/, a row in policy.c and a line in meson.build.
#pragma once

#include "lib/actor/actor.h"

enum { NO_CHANNEL = -1 };

typedef struct {
    enum {
        ACTION_SENSE_AND_SEND, // it sends if the channel reads idle
        ACTION_SEND,
        ACTION_SLEEP,
    } action;
    unsigned channel;
    int64_t rest_slots; // that it sleeps through afterwards
} Decision;

typedef enum {
    OUTCOME_SILENT, // it read busy
    OUTCOME_IDLE,   // it read idle, and no Ack was to be had: nothing was sent, or a broadcast
    OUTCOME_FAILED,
    OUTCOME_ACKED,
} Outcome;

typedef struct {
    unsigned channel;
    Outcome outcome;
} Feedback;

// Only a name and `decide` are required. With no `create`, the state is NULL. The options that
// `kind` describes are in `actor->options`. One with a home channel listens on no other.
typedef struct {
    Kind kind;
    void *(*create)(Actor *actor);
    void (*destroy)(void *state);

    // Slots ascend, but may skip.
    Decision (*decide)(void *state, Actor *actor, int64_t slot);
    // How the latest decision to sense went. It comes before the next, unless the slot was missed.
    void (*learn)(void *state, Actor *actor, Feedback feedback);
    // A sniffer's verdicts on a slot that is over. They come after that slot's `learn`.
    void (*hear_report)(void *state, Actor *actor, const Verdicts *verdicts);

    // How many of the warm-up's last slots it wants to sense in.
    int64_t (*warmup_slots)(const Actor *actor);
} Policy;

static inline Decision try_channel(unsigned channel) {
    return (Decision){ACTION_SENSE_AND_SEND, channel};
}
