// Ties virtual time to the wall clock. Every time is reckoned from one origin, so nothing drifts.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double speed;           // virtual seconds in a wall second; 0 for no pacing
    int64_t from_ns;        // the end of the warm-up, which is not paced
    int64_t origin_wall_ns; // 0 until then
    uint64_t wakeups, late_wakeups;
    int64_t worst_lateness_ns;
    bool fell_behind;
} Pacer;

// The wall time at which something is due; 0 if it need not wait. The first call for a time past
// the warm-up starts the clock.
int64_t pacer_wall_ns(Pacer *pacer, int64_t virtual_ns);

// Sleeps until that wall time, and is then true; but it returns within 20 ms, or on a signal, so
// that the run can be tended.
bool pacer_sleep_towards(int64_t wall_ns);

// The last moment of virtual time that need not wait.
int64_t pacer_unpaced_until_ns(const Pacer *pacer);

// The inverse of pacer_wall_ns(). The clock must have started.
int64_t pacer_virtual_ns(const Pacer *pacer, int64_t wall_ns);

// Counts a Wake that is leaving now, and warns once if the run has fallen behind.
void pacer_note_wakeup(Pacer *pacer, int64_t virtual_ns);

json_t *pacer_summary(const Pacer *pacer);
