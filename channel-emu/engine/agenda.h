// A fixed set of timers that always knows which is due first. Of timers due together, the one with
// the lowest number is first, so the order never depends on when they were set.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t time_ns;
    size_t timer;
} Appointment;

// A tournament: each inner node holds the earlier of its two children.
typedef struct {
    Appointment *nodes;
    size_t leaves;
} Agenda;

// Every timer starts at NEVER_NS. Release with free(agenda.nodes).
Agenda agenda_create(size_t timers);
void agenda_set(Agenda *agenda, size_t timer, int64_t time_ns);

static inline Appointment agenda_first(const Agenda *agenda) {
    return agenda->nodes[1];
}

static inline int64_t agenda_time(const Agenda *agenda, size_t timer) {
    return agenda->nodes[agenda->leaves + timer].time_ns;
}
