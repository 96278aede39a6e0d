// A modem's defaults, its address and its port.
#include "lib/scenario/reading.h"

#include "lib/scenario/ports.h"

static void put_default(Reader *reader, Tree *map, const char *key, double value,
                        const char *unit) {
    const Tree *given = tree_get(map, key);
    if (!given || is_unset(given))
        tree_put_text(map, reader->memory, key, arena_format(reader->memory, "%g%s", value, unit));
}

bool take_model_defaults(Reader *reader, ActorSpec *actor) {
    const Field model[] = {*fields_get(actor_fields(ROLE__MODEM), "model"), {0}};
    if (!fields_take(reader, model, actor->source, actor))
        return false;
    put_default(reader, actor->source, "level", actor->device->level_db, " dB");
    actor->draw = actor->device->draw;
    return true;
}

static bool is_taken(const Scenario *scenario, int64_t address) {
    EACH (actor, scenario->actors)
        if (actor->role == ROLE__MODEM && actor->modem.address == address)
            return true;
    return false;
}

static bool fit_address(Reader *reader, ActorSpec *actor) {
    const Device *device = actor->device;
    int64_t *address = &actor->modem.address;
    if (*address == UNSET) {
        int64_t lowest = 1;
        while (lowest < device->most_address && is_taken(scenario_of(reader), lowest))
            lowest++;
        *address = lowest;
        put_default(reader, actor->source, "address", (double)lowest, "");
    }
    return (*address >= device->least_address && *address <= device->most_address) ||
           BLAME(tree_get(actor->source, "address"), reader->error,
                 "the addresses of `%s` run from %d to %d", actor->kind->name,
                 device->least_address, device->most_address);
}

static bool connect_modem(Reader *reader, ActorSpec *actor) {
    ModemSpec *modem = &actor->modem;
    if (!fit_address(reader, actor))
        return false;
    if (!modem->port) {
        modem->port = arena_format(reader->memory,
                                   actor->device->streams ? PIPE_SCHEME "%s" : PTY_SCHEME "%s.tty",
                                   actor->name);
        tree_put_text(actor->source, reader->memory, "port", modem->port);
    }
    if (!port_after(actor, TCP_SCHEME) && actor->device->streams == !port_after(actor, PIPE_SCHEME))
        return BLAME(tree_get(actor->source, "port"), reader->error,
                     actor->device->streams ? "samples need pipe:PATH or tcp://HOST:PORT"
                                            : "pipes are for `model: audio`");
    for (const ActorSpec *other = scenario_of(reader)->actors.items; other < actor; other++)
        if (other->role == ROLE__MODEM && strcmp(other->modem.port, modem->port) == 0)
            return BLAME(tree_get(actor->source, "port"), reader->error, "`%s` has this port too",
                         other->name);
    return true;
}

bool connect_modems(Reader *reader) {
    EACH (actor, scenario_of(reader)->actors)
        if (actor->role == ROLE__MODEM && !connect_modem(reader, actor))
            return false;
    return true;
}
