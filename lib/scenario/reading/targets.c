// Each jammer's band: the scenario's, or that of the modem that it aims at.
#include "lib/scenario/reading/reading.h"

#include "lib/phy/grid.h"

// It can overhear only what lies wholly within its band.
bool jammer_reaches(const ActorSpec *jammer, Span span) {
    const Band *band = &jammer->band;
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
    if (!find_entry(reader, jammer->target, NULL, place, &index))
        return false;
    const Mode *mode = scenario_of(reader)->actors.items[index].device->mode;
    if (!mode)
        return BLAME(place, reader->error, "`%s` has no band of its own", jammer->target);
    actor->band = mode_band(mode);
    if (actor_take_options(reader, actor))
        return kind_check(reader, actor, actor->source);
    Error cause = *reader->error;
    return FAIL(reader->error, STATUS_BAD_INPUT, "%s, since its target `%s` has one", cause.text,
                jammer->target);
}

static bool aim_at_modem(Reader *reader, ActorSpec *actor) {
    JammerSpec *jammer = &actor->jammer;

    const ActorSpec *missed =
        jammer->target ? NULL : modem_out_of_reach(scenario_of(reader), actor);
    if (missed) {
        jammer->target = missed->entry;
        tree_put_text(actor->source, reader->memory, "target", missed->entry);
    }
    return !jammer->target || take_band(reader, actor);
}

bool aim_jammers(Reader *reader) {
    EACH (actor, scenario_of(reader)->actors)
        if (actor->role == ROLE__JAMMER && !aim_at_modem(reader, actor))
            return false;
    return true;
}

// Its band cannot change in a run, though its strategy can.
bool check_aim(Reader *reader, const Step *step, const Tree *place) {
    EACH (change, step->changes) {
        const ActorSpec *actor = &change->spec;
        const ActorSpec *missed =
            actor->role == ROLE__JAMMER ? modem_out_of_reach(scenario_of(reader), actor) : NULL;
        if (missed)
            return BLAME(place, reader->error,
                         "jammers.%s: as `%s` it would hear no whole packet in the band; give it "
                         "`target: %s`",
                         actor->entry, actor->kind->name, missed->entry);
    }
    return true;
}
