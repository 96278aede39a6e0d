#include "lib/scenario/scenario.h"

#include "lib/core/clock.h"
#include "lib/scenario/ports.h"

#include <string.h>

void scenario_destroy(Scenario *scenario) {
    if (!scenario)
        return;
    EACH (step, scenario->script)
        free(step->changes.items);
    free(scenario->script.items);
    free(scenario->actors.items);
    free(scenario->warnings.items);
    free(scenario->expectations.items);
    arena_release(&scenario->memory);
    free(scenario);
}

static int compare_to_entry(const void *entry, const void *actor) {
    return strcmp(entry, ((const ActorSpec *)actor)->entry);
}

int scenario_find(const Scenario *scenario, const char *name) {
    const ActorSpec *actors = scenario->actors.items;
    size_t count = scenario->actors.count;
    char *entry = strndup(name, strcspn(name, "."));
    const ActorSpec *member = bsearch(entry, actors, count, sizeof *actors, compare_to_entry);
    free(entry);
    if (!member)
        return -1;
    unsigned first = member->first_of_entry;
    for (unsigned i = first; i < count && actors[i].first_of_entry == first; i++)
        if (strcmp(actors[i].name, name) == 0 || strcmp(actors[i].entry, name) == 0)
            return (int)i;
    return -1;
}

const char *role_section(Role role) {
    static const char *const sections[] = {"primaries", "nodes", "jammers", "sniffers", "modems"};
    return sections[role];
}

int64_t scenario_slots(const Scenario *scenario) {
    const Timing *timing = &scenario->timing;
    return scenario->stop_ns ? earlier(timing->slots, 1 + (scenario->stop_ns - 1) / timing->slot_ns)
                             : timing->slots;
}

double faintest_sensed_snr(const Scenario *scenario, const ActorSpec *sensor) {
    // An energy detector notices what moves its reading by a standard deviation.
    double time_bandwidth = to_seconds(scenario->timing.sense_ns) * scenario->band.channel_hz;
    return sensor->sensing.model == SENSING_ENERGY ? fmin(1, 1 / sqrt(time_bandwidth)) : 1;
}

bool scenario_needs_real_time(const Scenario *scenario) {
    EACH (actor, scenario->actors)
        if (actor_has_port(actor))
            return true;
    return false;
}
