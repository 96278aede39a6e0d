// A strategy decides where a jammer strikes, and perhaps how. A new one is a file in strategies/
// and a row in the table in strategy.c.
#pragma once

#include "lib/actor/actor.h"
#include "lib/phy/frame.h"

enum { NO_TARGET = -1 };

typedef struct Strategy Strategy;

// What a jammer knows of the slot in progress.
typedef struct {
    int64_t slot;
    int channel; // its own, or NO_TARGET
    bool sensed, read_busy;
    int data_channel; // of the last data frame that it heard, or NO_TARGET
    bool heard_ack;
} Observation;

typedef struct {
    Actor *actor;
    const JammerSetup *setup;
    unsigned channels;
    Observation observed;
    double *last_used; // for each channel, a score that is higher the more recent its data

    // The latest data frame that it heard, if `frame_bytes` is not 0.
    FrameHeader frame;
    size_t frame_bytes;
    int64_t frame_ns;
    Waveform frame_waveform;

    void *state; // the strategy's own, released with free()

    // The rest is private.
    const Strategy *strategy;
    int64_t next_slot, emitting_until_ns;
    double frames_heard, duty_credit, spent_j, conditional_j;
    bool emitted, emitted_for_sure;
} Jammer;

typedef enum { HEARS_NONE, HEARS_OWN_CHANNEL, HEARS_ALL_CHANNELS } Hearing;

// Only `name` is required.
struct Strategy {
    const char *name;
    Hearing hears;
    void *(*create)(const Jammer *jammer);
    unsigned (*choose)(Jammer *jammer, int64_t slot);
    // Called when the slot in `jammer->observed` is over.
    void (*review)(Jammer *jammer);
    // Replaces jammer_jam() until the slot's end.
    void (*attack)(Jammer *jammer);
    // A frame or an Ack has begun to arrive. Having this hook wakes the jammer for each.
    void (*react)(Jammer *jammer, const Heard *heard, int64_t now_ns);
    // A whole frame or Ack has been heard.
    void (*overhear)(Jammer *jammer, const Heard *heard, const FrameHeader *header);
    // It acts from the slot's start, not from its sensing window.
    bool early;
};

// Ends with NULL.
extern const Strategy *const strategies[];

// NULL if there is none of that name.
const Strategy *strategy_find(const char *name);

// Senses this slot's channel, and then emits on it for that long unless a primary is there.
void jammer_jam(Jammer *jammer, int64_t duration_ns);

// Emits, unless it is still emitting or its duty cycle or energy forbids: then it returns NULL.
Transmit *jammer_emit(Jammer *jammer, Span span, Waveform waveform, int64_t start_ns,
                      int64_t duration_ns, bool if_idle);

// Makes an emission a frame with this header. Having no key, it can only guess at the tag.
void jammer_forge(Jammer *jammer, Transmit *emission, const FrameHeader *header, size_t size);

// The scenario's `channel` or, without one, the most recently used channel for this rank.
unsigned jammer_pinned_or_following(Jammer *jammer, int64_t slot);

static inline bool jammer_is_pinned(const Jammer *jammer) {
    return jammer->setup->pinned_case == JAMMER_SETUP__PINNED_CHANNEL;
}

// Of this slot's channel.
static inline Span jammer_span(const Jammer *jammer) {
    return channel_span(jammer->actor->setup->band, jammer->observed.channel);
}
