// What a watcher is told of a run: how things stand, and then what has happened since the last
// update. docs/protocol.md has the members. An update's size does not grow with the run or its
// speed.
#pragma once

#include "channel-emu/engine/emulator.h"

typedef struct Feed Feed;

// It observes the emulator, which must make no more calls once the feed is gone.
Feed *feed_create(const Scenario *scenario, Emulator *emulator, double speed);
void feed_destroy(Feed *feed);

// It gathers nothing while it is off, as it is at first.
void feed_switch(Feed *feed, bool on);

void feed_add_serial(Feed *feed, unsigned modem, int64_t time_ns, const SerialBytes *part);

// The caller owns these. `is_last` brings the metrics up to date, however fresh they are.
json_t *feed_describe(const Feed *feed);
json_t *feed_take_update(Feed *feed, int64_t now_ns, bool is_last);
