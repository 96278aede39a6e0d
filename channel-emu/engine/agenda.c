#include "channel-emu/engine/agenda.h"

#include "lib/core/clock.h"
#include "lib/core/memory.h"

Agenda agenda_create(size_t timers) {
    Agenda agenda = {.leaves = 1};
    while (agenda.leaves < timers)
        agenda.leaves *= 2;
    agenda.nodes = NEW_ARRAY(Appointment, 2 * agenda.leaves);
    for (size_t i = 0; i < 2 * agenda.leaves; i++)
        agenda.nodes[i].time_ns = NEVER_NS;
    return agenda;
}

void agenda_set(Agenda *agenda, size_t timer, int64_t time_ns) {
    size_t node = agenda->leaves + timer;
    if (agenda->nodes[node].time_ns == time_ns)
        return;
    Appointment winner = {time_ns, timer};
    for (; node > 1; node /= 2) {
        agenda->nodes[node] = winner;
        // An odd node's rival is to its left, and wins a tie.
        Appointment rival = agenda->nodes[node ^ 1];
        size_t loses = -(size_t)(rival.time_ns - (int64_t)(node & 1) < winner.time_ns);
        winner.timer ^= (winner.timer ^ rival.timer) & loses;
        winner.time_ns = earlier(winner.time_ns, rival.time_ns);
    }
    agenda->nodes[1] = winner;
}
