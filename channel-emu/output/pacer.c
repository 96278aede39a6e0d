#include "channel-emu/output/pacer.h"

#include "lib/core/clock.h"

static const int64_t late_ns = 2 * MILLISECOND_NS, behind_ns = 250 * MILLISECOND_NS;

int64_t pacer_wall_ns(Pacer *pacer, int64_t virtual_ns) {
    if (!pacer->speed || virtual_ns < pacer->from_ns)
        return 0;
    if (!pacer->origin_wall_ns)
        pacer->origin_wall_ns = wall_clock_ns();
    return pacer->origin_wall_ns +
           llround(fmin((double)(virtual_ns - pacer->from_ns) / pacer->speed, 4e18));
}

bool pacer_sleep_towards(int64_t wall_ns) {
    int64_t until_ns = earlier(wall_ns, wall_clock_ns() + 20 * MILLISECOND_NS);
    struct timespec until = {until_ns / SECOND_NS, until_ns % SECOND_NS};
    return clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == 0 &&
           until_ns == wall_ns;
}

int64_t pacer_unpaced_until_ns(const Pacer *pacer) {
    return pacer->speed ? pacer->from_ns - 1 : NEVER_NS;
}

int64_t pacer_virtual_ns(const Pacer *pacer, int64_t wall_ns) {
    return pacer->from_ns +
           llround(fmin((double)(wall_ns - pacer->origin_wall_ns) * pacer->speed, 4e18));
}

void pacer_note_wakeup(Pacer *pacer, int64_t virtual_ns) {
    int64_t due_ns = pacer_wall_ns(pacer, virtual_ns);
    if (!due_ns)
        return;
    int64_t lateness_ns = wall_clock_ns() - due_ns;
    pacer->wakeups++;
    pacer->late_wakeups += lateness_ns >= late_ns;
    pacer->worst_lateness_ns = later(pacer->worst_lateness_ns, lateness_ns);
    if (lateness_ns > behind_ns && !pacer->fell_behind)
        fprintf(stderr, "The emulator cannot keep up at speed %g, and is behind the wall clock.\n",
                pacer->speed);
    pacer->fell_behind |= lateness_ns > behind_ns;
}

json_t *pacer_summary(const Pacer *pacer) {
    return json_pack("{s:f,s:I,s:I,s:f,s:b}", "speed", pacer->speed, "wakeups",
                     (json_int_t)pacer->wakeups, "late_wakeups", (json_int_t)pacer->late_wakeups,
                     "worst_lateness_s", to_seconds(pacer->worst_lateness_ns), "kept_up",
                     !pacer->fell_behind);
}
