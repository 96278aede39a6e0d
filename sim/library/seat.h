// An actor that the library's host plays: a shipped node or jammer with the host as its guest, or a
// bare one.
#pragma once

#include "sim/library/library.h"

typedef struct {
    unsigned index, flags;
    Actor *actor; // NULL for a bare one
    Guest guest;
    int64_t warmup_slots;

    // Of the wake in progress.
    const Wake *wake;
    const Plan *plan; // so far
    size_t told;      // of the guest's news
    bool is_farewell;

    Course course;
    Place goal;
    bool has_course;
} HostSeat;

HostSeat *seat_create(unsigned index, Role role, unsigned flags);
void seat_destroy(HostSeat *seat);

// The wake must last until seat_plan() has been used.
bool seat_wake(HostSeat *seat, const Wake *wake, Error *error);

// The next piece of the wake's news, or NULL.
const News *seat_next_news(HostSeat *seat);

// Whether the plan waits for the host.
bool seat_is_asking(const HostSeat *seat);
// Declines, for the host, a slot of the warm-up that it does not want.
bool seat_skip_warmup(HostSeat *seat, Error *error);
// Fails, as bad input and changing nothing, if the actor may not do that.
bool seat_choose(HostSeat *seat, const Choice *choice, Error *error);

const Plan *seat_plan(HostSeat *seat);
