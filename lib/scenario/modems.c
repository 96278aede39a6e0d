// A modem's defaults, and the jammers that aim at one.
#include "lib/scenario/reading.h"

#include "lib/phy/grid.h"
#include "lib/scenario/ports.h"

static const Role modem_role = ROLE__MODEM;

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
                                   actor->device->streams ? "pipe:%s" : "pty:%s.tty", actor->name);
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

// It can overhear only what lies wholly within its band.
bool jammer_reaches(const ActorSpec *jammer, Span span) {
    const Band *band = &jammer->jammer.band;
    return jammer->kind->needs_frames ? span_within(span, band_span(band))
                                      : span_overlap(span, band_span(band)) > EDGE_HZ;
}

static bool is_within_reach(const ActorSpec *jammer, const ActorSpec *victim) {
    if (victim->device->mode)
        return jammer_reaches(jammer, victim->device->mode->span);
    return victim->role == ROLE__NODE || victim->role == ROLE__MODEM ||
           (victim->role == ROLE__SNIFFER && !jammer->kind->needs_frames);
}

// The nearest modem, if the jammer can act on nobody in its band; else NULL.
static const ActorSpec *modem_out_of_reach(const Scenario *scenario, const ActorSpec *jammer) {
    const ActorSpec *nearest = NULL;
    Position from = jammer->least;
    EACH (actor, scenario->actors) {
        if (is_within_reach(jammer, actor))
            return NULL;
        if (actor->device->mode &&
            (!nearest || distance_m(actor->least, from) < distance_m(nearest->least, from)))
            nearest = actor;
    }
    return nearest;
}

static bool take_band(Reader *reader, ActorSpec *actor) {
    JammerSpec *jammer = &actor->jammer;
    const Tree *place = tree_get(actor->source, "target");
    unsigned index;
    if (!find_entry(reader, jammer->target, &modem_role, place, &index))
        return false;
    const Mode *mode = scenario_of(reader)->actors.items[index].device->mode;
    if (!mode)
        return BLAME(place, reader->error, "`%s` has no band of its own", jammer->target);
    jammer->band = (Band){PROTOBUF_C_MESSAGE_INIT(&band__descriptor), mode->span.low_hz,
                          span_width(mode->span), 1};
    Reader narrowed = *reader;
    narrowed.channels = 1;
    if (kinds_read_options(&narrowed, actor->source, actor))
        return kind_check(reader, actor, actor->source);
    Error cause = *reader->error;
    return FAIL(reader->error, STATUS_BAD_INPUT, "%s, since its target `%s` has one", cause.text,
                jammer->target);
}

static bool aim_at_modem(Reader *reader, ActorSpec *actor) {
    JammerSpec *jammer = &actor->jammer;
    jammer->band = scenario_of(reader)->band;
    const ActorSpec *missed =
        jammer->target ? NULL : modem_out_of_reach(scenario_of(reader), actor);
    if (missed) {
        jammer->target = missed->entry;
        tree_put_text(actor->source, reader->memory, "target", missed->entry);
    }
    return !jammer->target || take_band(reader, actor);
}

bool connect_modems(Reader *reader) {
    EACH (actor, scenario_of(reader)->actors)
        if ((actor->role == ROLE__MODEM && !connect_modem(reader, actor)) ||
            (actor->role == ROLE__JAMMER && !aim_at_modem(reader, actor)))
            return false;
    return true;
}

// Its band cannot change in a run, though its strategy can.
bool check_aim(Reader *reader) {
    const Scenario *scenario = scenario_of(reader);
    EACH (step, scenario->script) {
        EACH (change, step->changes) {
            const ActorSpec *actor = &change->spec;
            const ActorSpec *missed =
                actor->role == ROLE__JAMMER ? modem_out_of_reach(scenario, actor) : NULL;
            if (missed)
                return BLAME(actor->source, reader->error,
                             "as `%s` it would hear no whole packet in the band; give it "
                             "`target: %s`",
                             actor->kind->name, missed->entry);
        }
    }
    return true;
}
