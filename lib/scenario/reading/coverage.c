// Makes sure that the sea has all that the run will ask of it: water wherever an actor goes, and
// imported arrivals for every link.
#include "lib/scenario/reading/reading.h"

#include "lib/scenario/track.h"

// Sound between adversaries and primaries decides nothing, unless a jammer senses it.
static bool matters(const Scenario *scenario, unsigned from, unsigned to) {
    const ActorSpec *source = &scenario->actors.items[from],
                    *listener = &scenario->actors.items[to];
    const Link *link = scenario_link(scenario, from, to);
    bool is_measured = link && !isnan(link->loss_db) && !isnan(link->delay_s);
    return from != to && !is_measured && source->role != ROLE__SNIFFER &&
           listener->role != ROLE__PRIMARY &&
           (source->role != ROLE__JAMMER || listener->role != ROLE__JAMMER);
}

static bool blame_transect(Reader *reader, unsigned from, unsigned to, Transect transect,
                           double time_s) {
    const Scenario *scenario = scenario_of(reader);
    const Arrivals *grid = scenario->sea.arrivals;
    Ticks sources = grid->source_depths_m, receivers = grid->receiver_depths_m,
          ranges = grid->ranges_m;
    return BLAME(
        tree_get(tree_get(scenario->resolved, "sea"), "arrivals"), reader->error,
        "after %.0f s, `%s` at %g m deep and `%s` at %g m are %g m apart, which is outside the "
        "grid: it has sources from %g to %g m deep, receivers from %g to %g m, and ranges from %g "
        "to %g m. Widen it, or give that pair a `loss` and a `delay` in `links`",
        time_s, scenario->actors.items[from].entry, transect.from_depth_m,
        scenario->actors.items[to].entry, transect.to_depth_m, transect.range_m, *sources.items,
        sources.items[sources.count - 1], *receivers.items, receivers.items[receivers.count - 1],
        *ranges.items, ranges.items[ranges.count - 1]);
}

static bool check_pair(Reader *reader, const Track *tracks, unsigned from, unsigned to) {
    Encounter encounter;
    encounter_start(&encounter, scenario_of(reader), tracks, from, to);
    while (encounter_next(&encounter)) {
        for (unsigned step = 0, steps = encounter_steps(&encounter); step <= steps; step++) {
            double time_s = encounter_time_s(&encounter, step, steps);
            Transect transect = transect_between(leg_position(encounter.legs[0], time_s),
                                                 leg_position(encounter.legs[1], time_s));
            if (!arrivals_cover(scenario_of(reader)->sea.arrivals, transect))
                return blame_transect(reader, from, to, transect, time_s);
        }
    }
    return true;
}

// An actor's depth is linear in the range, as the bottom is between the points of its section.
static bool check_move(const Sea *sea, Position from, Position to, Error *error) {
    Section section = bathymetry_section(sea->bathymetry, from, to);
    bool is_wet = true;
    for (size_t i = 0; is_wet && i < section.count; i++)
        is_wet = sea_check_place(
            sea,
            position_between(from, to,
                             section.items[i].range_m / section.items[section.count - 1].range_m),
            error);
    free(section.items);
    return is_wet;
}

static bool check_area(const Sea *sea, Area area, Error *error) {
    enum { LINES = 100 };
    bool is_wet = true;
    for (int line = 0; is_wet && line <= LINES; line++) {
        double y_m = position_between(area.least, area.most, (double)line / LINES).y_m;
        is_wet = check_move(sea, (Position){area.least.x_m, y_m, area.most.depth_m},
                            (Position){area.most.x_m, y_m, area.most.depth_m}, error);
    }
    return is_wet;
}

static bool check_water(Reader *reader, const ActorSpec *actor, const Track *track) {
    const Sea *sea = &scenario_of(reader)->sea;
    Error cause;
    if (!sea_check_place(sea, actor->at, &cause))
        return BLAME(actor->source, reader->error, "`%s` starts %s", actor->name, cause.text);
    if (actor_steers(actor) && !check_area(sea, actor->area, &cause))
        return BLAME(actor->source, reader->error, "in its `area`, %s", cause.text);
    EACH (leg, *track)
        if (leg->start_s < track->end_s && !leg->slack_m &&
            !check_move(sea, leg_position(leg, leg->start_s),
                        leg_position(leg, track_leg_end_s(track, leg)), &cause))
            return BLAME(actor->source, reader->error, "on its way, %s", cause.text);
    return true;
}

bool check_coverage(Reader *reader) {
    const Scenario *scenario = scenario_of(reader);
    if (!scenario->sea.arrivals && !scenario->sea.bathymetry)
        return true;
    Track *tracks = tracks_create(scenario, scenario->timing.slot_ns);
    bool covered = true;
    for (size_t i = 0; scenario->sea.bathymetry && covered && i < scenario->actors.count; i++)
        covered = check_water(reader, &scenario->actors.items[i], &tracks[i]);
    for (unsigned from = 0; scenario->sea.arrivals && from < scenario->actors.count; from++)
        for (unsigned to = 0; covered && to < scenario->actors.count; to++)
            covered = !matters(scenario, from, to) || check_pair(reader, tracks, from, to);
    tracks_destroy(tracks, scenario->actors.count);
    return covered;
}
