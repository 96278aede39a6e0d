// An actor's `motion` and `track`, and the routes of an entry's several actors.
#include "lib/scenario/motion.h"
#include "lib/scenario/motions/recorded.h"
#include "lib/scenario/reading/reading.h"

#include "lib/navigation/logged.h"

static const Motion *const motions[] = {&waypoints_motion, &loop_motion,  &survey_motion,
                                        &random_motion,    &drift_motion, &pursuit_motion};

// ---- Tracks ----

typedef struct {
    Recorded recorded;
    Epoch epoch;
    bool has_start;
} TrackFile;

static bool read_start(Reader *reader, const Tree *value, TrackFile *track) {
    Epoch epoch = track->epoch;
    track->has_start = true;
    if (!value->text || !strchr(value->text, ':'))
        return quantity_read(value, UNIT_SECOND, -1e11, 1e11, &track->recorded.start_s,
                             reader->error);
    track->recorded.start_s = timestamp_s(value->text, &epoch);
    return (!isnan(track->recorded.start_s) && epoch == track->epoch) ||
           BLAME(value, reader->error, "needs a time of the kind that the file has");
}

static bool read_track(Reader *reader, Tree *value, ActorSpec *actor) {
    static const Field fields[] = {
        {"file", .required = true},
        {"start"},
        {"depth", read_number, MEMBER(FixOptions, depth_m), NULL, UNIT_METRE, 0, DEEPEST_M},
        {0},
    };
    Scenario *scenario = scenario_of(reader);
    FixOptions options = {&scenario->sea, NAN, actor->least.depth_m};
    bool has_keys = value->kind == TREE_MAP;
    if (has_keys && !fields_read(reader, fields, value, &options))
        return false;
    Tree *name = has_keys ? tree_get(value, "file") : value,
         *start = has_keys ? tree_get(value, "start") : NULL;
    size_t size;
    char *text = read_named_file(reader, name, TRACK_LIMIT_BYTES, &size);
    if (!text)
        return false;
    scenario->files->copy = arena_format(reader->memory, "%s.track", actor->name);
    TrackFile *track = ARENA_ARRAY(reader->memory, TrackFile, 1);
    actor->voyage = (Voyage){&recorded_motion, track};
    Error cause;
    bool is_read = fixes_parse(text, size, &options, reader->memory, &track->recorded.fixes,
                               &track->epoch, &cause);
    free(text);
    return is_read ? !start || read_start(reader, start, track)
                   : BLAME(name, reader->error, "%s: %s", name->text, cause.text);
}

static TrackFile *track_of(const ActorSpec *actor) {
    return actor->voyage.motion == &recorded_motion ? (TrackFile *)actor->voyage.options : NULL;
}

// The run starts at the earliest fix of all the tracks on one clock, so that they stay in step.
static void start_tracks(Reader *reader) {
    enum { OUTLINE_FIXES = 1000, RAY_OUTLINE_FIXES = 100 };
    Scenario *scenario = scenario_of(reader);
    double starts_s[EPOCHS] = {0, INFINITY, INFINITY};
    for (int is_said = 0; is_said <= 1; is_said++) {
        EACH (actor, scenario->actors) {
            const TrackFile *track = track_of(actor);
            if (!track || track->epoch == EPOCH_RUN || track->has_start != is_said)
                continue;
            double *start_s = &starts_s[track->epoch];
            *start_s = is_said ? track->recorded.start_s
                               : fmin(*start_s, track->recorded.fixes.items->time_s);
        }
    }
    EACH (actor, scenario->actors) {
        TrackFile *track = track_of(actor);
        if (track && !track->recorded.outline.count) {
            if (!track->has_start)
                track->recorded.start_s = starts_s[track->epoch];
            recorded_outline(&track->recorded,
                             scenario->sea.propagation ? RAY_OUTLINE_FIXES : OUTLINE_FIXES,
                             to_seconds(scenario->duration_ns) ?: INFINITY, reader->memory);
        }
        if (track) {
            actor->at = leg_first(actor).from;
            actor->spread = (Position){0};
            actor->disc_m = 0;
        }
    }
}

// ---- An entry ----

// Either a name, or a name with its options.
static bool read_motion(Reader *reader, Tree *value, ActorSpec *actor) {
    const char *names[COUNT(motions)];
    Tree *keys = value->kind == TREE_MAP && value->count == 1 ? value->first : NULL;
    const char *name = keys ? keys->key : value->text;
    if (!name)
        return BLAME(value, reader->error, "write `drift`, say, or `{survey: {lines: 8}}`");
    for (size_t i = 0; i < COUNT(motions); i++) {
        const Motion *motion = motions[i];
        if (strcmp(names[i] = motion->name, name) != 0)
            continue;
        void *options = arena_allocate(reader->memory, motion->options_size);
        actor->voyage = (Voyage){motion, options};
        return fields_read(reader, motion->options ?: (Field[]){{0}},
                           keys ?: tree_create(TREE_MAP, NULL, value, reader->memory), options) &&
               (!motion->prepare || motion->prepare(reader, actor, options));
    }
    blame_unknown(reader, value, "motion", name, (Names){names, COUNT(names)});
    return false;
}

static bool check_one_motion(Reader *reader, const ActorSpec *actor) {
    const Tree *entry = actor->source, *motion = tree_get(entry, "motion");
    const char *name = !motion ? "" : motion->first ? motion->first->key : motion->text;
    bool has_route =
        name && (strcmp(name, loop_motion.name) == 0 || strcmp(name, waypoints_motion.name) == 0);
    const char *const keys[] = {"track", "position_in", "motion", has_route ? "" : "waypoints"},
                      *given = NULL;
    for (size_t i = 0; i < COUNT(keys); i++) {
        if (tree_get(entry, keys[i]) && given)
            return BLAME(tree_get(entry, keys[i]), reader->error, "it already moves by its `%s`",
                         given);
        given = tree_get(entry, keys[i]) ? keys[i] : given;
    }
    return tree_get(entry, "at") || tree_get(entry, "track") ||
           BLAME(entry, reader->error, "needs the key `at`");
}

// The actor's own item, of a list with one for each of its entry.
static Tree *own_item(Reader *reader, Tree *list, size_t index, size_t count) {
    if (list->count != count) {
        tree_blame(list, reader->error, "has %zu items, for a `count` of %zu", list->count, count);
        return NULL;
    }
    Tree *item = list->first;
    while (index--)
        item = item->next;
    return item;
}

bool take_motion(Reader *reader, ActorSpec *actor, size_t index, size_t count) {
    Tree *entry = actor->source, *routes = tree_get(entry, "waypoints"),
         *track = tree_get(entry, "track"), *motion = tree_get(entry, "motion"), *item;
    if (!index) {
        actor->voyage = (Voyage){&waypoints_motion};
        if (!check_one_motion(reader, actor))
            return false;
    }
    if (actor->position_in && (count > 1 || actor->mean_count))
        return BLAME(tree_get(entry, "position_in"), reader->error,
                     "one port cannot place an entry of several");
    if (routes && is_many_routes(routes) &&
        !((item = own_item(reader, routes, index, count)) &&
          read_route(reader, NULL, item, &actor->waypoints)))
        return false;
    if (track && track->kind == TREE_LIST)
        return (item = own_item(reader, track, index, count)) && read_track(reader, item, actor);
    return index || (track ? read_track(reader, track, actor)
                           : !motion || read_motion(reader, motion, actor));
}

// ---- All the actors ----

static bool has_decimals(const Tree *value, size_t least) {
    const char *point = value->text ? strchr(value->text, '.') : NULL;
    size_t decimals = point ? strspn(point + 1, "0123456789") : 0;
    return point && decimals >= least && !point[1 + decimals] && strspn(point + 1, "0") < decimals;
}

static bool could_be_degrees(Position at) {
    double x = fabs(at.x_m), y = fabs(at.y_m);
    return fmin(x, y) <= 90 && fmax(x, y) <= 180;
}

static bool is_list_with_decimals(const Tree *at, size_t least) {
    return at && at->kind == TREE_LIST && has_decimals(at->first, least) &&
           has_decimals(at->first->next, least);
}

// Small fractions are metres unless they put two actors within reach, or are more exact than the
// scenario's other metres.
static bool looks_like_degrees(const Scenario *scenario, const ActorSpec *actor, const Tree *at) {
    if (!could_be_degrees(actor->at) || !is_list_with_decimals(at, 1))
        return false;
    bool has_exact_metres = false;
    EACH (other, scenario->actors) {
        double range_m = transect_between(actor->at, other->at).range_m;
        if (range_m > 0 && range_m < 1)
            return true;
        has_exact_metres |=
            !could_be_degrees(other->at) && is_list_with_decimals(tree_get(other->source, "at"), 2);
    }
    return !has_exact_metres && is_list_with_decimals(at, 2);
}

void settle_motions(Reader *reader) {
    start_tracks(reader);
    const Scenario *scenario = scenario_of(reader);
    EACH (actor, scenario->actors) {
        const Tree *at = tree_get(actor->source, "at");
        if (!looks_like_degrees(scenario, actor, at))
            continue;
        reader_warn(reader, at,
                    "this looks like degrees, and is taken for metres; for degrees, %swrite {lat: "
                    "%s, lon: %s, depth: %g}",
                    scenario->sea.has_origin ? "" : "give `sea.origin`, and ", at->first->text,
                    at->first->next->text, actor->at.depth_m);
        return;
    }
}
