#include "lib/scenario/scenario.h"

#include "lib/core/asset.h"
#include "lib/core/clock.h"
#include "lib/core/file.h"
#include "lib/scenario/reading.h"

#include <string.h>
#include <sys/stat.h>

void resolve(Reader *reader, Tree *map, const char *key, const char *text) {
    tree_put(map, key, tree_create(TREE_TEXT, text, map, &reader->scenario->memory));
}

static bool read_scenario(Reader *reader, Names settings) {
    if (!expect_collection(reader, reader->scenario->resolved, TREE_MAP))
        return false;
    EACH (setting, settings)
        if (!apply_setting(reader, *setting))
            return false;
    return read_world(reader) && read_actors(reader) && connect_actors(reader) &&
           read_links(reader) && read_script(reader) && derive_timing(reader) &&
           read_expectations(reader);
}

Scenario *scenario_parse(const char *text, size_t size, const char *origin,
                         const ScenarioOptions *options, Error *error) {
    Scenario *scenario = NEW(Scenario);
    scenario->origin = arena_format(&scenario->memory, "%s", origin);
    scenario->resolved = tree_parse(text, size, scenario->origin, true, &scenario->memory, error);
    Reader reader = {scenario, options->catalogue, error};
    if (scenario->resolved && read_scenario(&reader, options->settings))
        return scenario;
    scenario_destroy(scenario);
    return NULL;
}

const Asset *scenario_shipped(const char *name) {
    char *file_name = text_format("%s.yaml", name);
    const Asset *shipped = asset_find(shipped_scenarios, file_name);
    free(file_name);
    return shipped;
}

Scenario *scenario_load(const char *name, const ScenarioOptions *options, Error *error) {
    struct stat file;
    bool exists = stat(name, &file) == 0 && !S_ISDIR(file.st_mode);
    const Asset *shipped = exists ? NULL : scenario_shipped(name);
    if (shipped)
        return scenario_parse(shipped->text, shipped->size, name, options, error);

    size_t size;
    char *text = file_read(name, SCENARIO_LIMIT_BYTES, &size, error);
    if (!text && !exists && !strpbrk(name, "./"))
        error_set(error, STATUS_BAD_INPUT,
                  "%s: no such file or shipped scenario; `seajam new` lists those", name);
    Scenario *scenario = text ? scenario_parse(text, size, name, options, error) : NULL;
    free(text);
    return scenario;
}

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

void scenario_reseed(Scenario *scenario, Seed seed) {
    scenario->seed = seed;
    tree_get(scenario->resolved, "seed")->text =
        arena_format(&scenario->memory, "%s", seed_text(seed).digits);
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

double faintest_sensed_snr(const Scenario *scenario, const ActorSpec *sensor) {
    // An energy detector notices what moves its reading by a standard deviation.
    double time_bandwidth = to_seconds(scenario->timing.sense_ns) * scenario->band.channel_hz;
    return sensor->sensing.model == SENSING_ENERGY ? fmin(1, 1 / sqrt(time_bandwidth)) : 1;
}

bool scenario_needs_real_time(const Scenario *scenario) {
    EACH (actor, scenario->actors)
        if (actor->role == ROLE__MODEM ||
            (actor->role == ROLE__NODE && (actor->node.udp_in || actor->node.udp_out)))
            return true;
    return false;
}
