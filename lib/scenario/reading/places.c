// Positions, routes and counts, and how they are drawn from the seed.
#include "lib/scenario/reading/reading.h"

#include "lib/core/random.h"
#include "lib/scenario/motion.h"

// With no `most`, it takes no range.
static bool read_coordinate(Reader *reader, const Tree *value, double lowest, double highest,
                            double *least, double *most) {
    if (value->kind != TREE_LIST || !most)
        return quantity_read(value, UNIT_METRE, lowest, highest, least, reader->error) &&
               (!most || quantity_read(value, UNIT_METRE, lowest, highest, most, reader->error));
    if (value->count != 2)
        return BLAME(value, reader->error, "a range is [from, to]");
    return quantity_read(value->first, UNIT_METRE, lowest, highest, least, reader->error) &&
           quantity_read(value->last, UNIT_METRE, *least, highest, most, reader->error);
}

// In degrees, or as a disc around them or around x = y = 0. With no `disc_m`, it takes no disc.
static bool read_keys(Reader *reader, Tree *value, Position *least, Position *most,
                      double *disc_m) {
    typedef struct {
        LatLon place;
        Position at;
        double disc_m;
    } Keys;
    static const Field fields[] = {
        {"lat", read_number, MEMBER(Keys, place.lat), NULL, UNIT_NONE, -90, 90},
        {"lon", read_number, MEMBER(Keys, place.lon), NULL, UNIT_NONE, -180, 360},
        {"x", read_number, MEMBER(Keys, at.x_m), NULL, UNIT_METRE, -FARTHEST_M, FARTHEST_M},
        {"y", read_number, MEMBER(Keys, at.y_m), NULL, UNIT_METRE, -FARTHEST_M, FARTHEST_M},
        {"disc", read_number, MEMBER(Keys, disc_m), NULL, UNIT_METRE, 0, FARTHEST_M},
        {"depth", .required = true},
        {0},
    };
    Keys keys = {0};
    if (!fields_read(reader, fields, value, &keys))
        return false;
    bool has_lat = tree_get(value, "lat"), has_x = tree_get(value, "x");
    if (has_lat != !!tree_get(value, "lon") || has_x != !!tree_get(value, "y") ||
        (has_lat ? has_x : !has_x && !tree_get(value, "disc")))
        return BLAME(value, reader->error, "needs either `lat` and `lon`, or `x` and `y`");
    if (keys.disc_m && !disc_m)
        return BLAME(value, reader->error, "only an actor's own `at` can be a `disc`");
    Error cause;
    if (has_lat && !sea_place_of(&scenario_of(reader)->sea, keys.place, &keys.at, &cause))
        return BLAME(value, reader->error, "%s", cause.text);
    *least = *(most ?: least) = keys.at;
    *(disc_m ?: &keys.disc_m) = keys.disc_m;
    return read_coordinate(reader, tree_get(value, "depth"), 0, DEEPEST_M, &least->depth_m,
                           most ? &most->depth_m : NULL);
}

static bool read_list(Reader *reader, Tree *value, Position *least, Position *most) {
    if (value->count > 3 && !check_decimal_commas(reader, value))
        return false;
    if (value->kind != TREE_LIST || value->count != 3)
        return BLAME(value, reader->error,
                     "a position is [x, y, depth], in metres, or {lat, lon, depth}");
    const Tree *x = value->first, *y = x->next, *depth = y->next;
    return read_coordinate(reader, x, -FARTHEST_M, FARTHEST_M, &least->x_m,
                           most ? &most->x_m : NULL) &&
           read_coordinate(reader, y, -FARTHEST_M, FARTHEST_M, &least->y_m,
                           most ? &most->y_m : NULL) &&
           read_coordinate(reader, depth, 0, DEEPEST_M, &least->depth_m,
                           most ? &most->depth_m : NULL);
}

static bool read_box(Reader *reader, Tree *value, Position *least, Position *most, double *disc_m) {
    if (!(value->kind == TREE_MAP ? read_keys(reader, value, least, most, disc_m)
                                  : read_list(reader, value, least, most)))
        return false;
    // Over a bathymetry a box may be partly dry, and check_coverage() judges what comes of it.
    const Sea *sea = &scenario_of(reader)->sea;
    Error cause;
    return (sea->bathymetry && most && (distance_m(*least, *most) > 0 || (disc_m && *disc_m))) ||
           sea_check_place(sea, *(most ?: least), &cause) ||
           BLAME(value, reader->error, "%s", cause.text);
}

bool read_position(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    return read_box(reader, value, target, NULL, NULL);
}

bool read_area(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    Position least, most;
    if (!read_box(reader, value, &least, &most, NULL))
        return false;
    *(Area *)target = (Area){least, most};
    return distance_m(least, most) > 0 ||
           BLAME(value, reader->error, "needs a range, as in [[0, 500], [0, 500], 50]");
}

// A script's change comes to an actor that has its place already, and takes no range.
bool read_place(Reader *reader, const Field *field, Tree *value, void *target) {
    ActorSpec *actor = (ActorSpec *)((char *)target - field->member.offset);
    if (value->parent != actor->source)
        return read_box(reader, value, &actor->at, NULL, NULL);
    Position *least = &actor->least, most;
    if (!read_box(reader, value, least, &most, &actor->disc_m))
        return false;
    actor->at = *least;
    actor->spread =
        (Position){most.x_m - least->x_m, most.y_m - least->y_m, most.depth_m - least->depth_m};
    return true;
}

void draw_place(ActorSpec *actor, Seed seed) {
    if (!has_drawn_place(actor) && actor->voyage.motion != &random_motion) {
        actor->voyage.start = actor->at;
        return;
    }
    Random random = random_from_seed(seed, actor->name, STREAM_PLACE);
    actor->at.x_m = actor->least.x_m + random_uniform(&random) * actor->spread.x_m;
    actor->at.y_m = actor->least.y_m + random_uniform(&random) * actor->spread.y_m;
    actor->at.depth_m = actor->least.depth_m + random_uniform(&random) * actor->spread.depth_m;
    double radius_m = actor->disc_m * sqrt(random_uniform(&random)),
           angle = 2 * M_PI * random_uniform(&random);
    actor->at.x_m += radius_m * cos(angle);
    actor->at.y_m += radius_m * sin(angle);
    actor->voyage.start = actor->at;
    actor->voyage.key = random_bits(&random);
}

// By the gaps between the events of a process of rate 1.
static int64_t draw_poisson(Random *random, double mean) {
    int64_t count = 0;
    while ((mean += log1p(-random_uniform(random))) > 0)
        count++;
    return count;
}

bool read_count(Reader *reader, const Field *field, Tree *value, void *target) {
    static const Field fields[] = {
        {"poisson", read_number, MEMBER(ActorSpec, mean_count), NULL, UNIT_NONE, 0,
         ACTOR_LIMIT / 2.0, .required = true},
        {0},
    };
    if (value->kind != TREE_MAP)
        return read_whole(reader, field, value, target);
    ActorSpec *actor = (ActorSpec *)((char *)target - field->member.offset);
    if (!fields_read(reader, fields, value, actor))
        return false;
    Random random = random_from_seed(scenario_of(reader)->seed, actor->entry, STREAM_COUNT);
    int64_t count = draw_poisson(&random, actor->mean_count);
    *(int64_t *)target = later(1, count);
    actor->is_absent = !count;
    return !(actor->external || actor->class_name) ||
           BLAME(value, reader->error, "cannot be drawn for actors that are played from outside");
}

bool is_many_routes(const Tree *list) {
    const Tree *route = list->kind == TREE_LIST ? list->first : NULL;
    return route && route->kind == TREE_LIST && route->first && route->first->count;
}

bool read_route(Reader *reader, const Field *field, Tree *value, void *target) {
    enum { WAYPOINT_LIMIT = 10000 };
    Positions *route = target;
    if (!expect_collection(reader, value, TREE_LIST))
        return false;
    // take_motion() gives each actor of an entry its own.
    if (field && is_many_routes(value) &&
        value->parent == ((ActorSpec *)((char *)target - field->member.offset))->source)
        return true;
    if (value->count > WAYPOINT_LIMIT)
        return BLAME(value, reader->error, "more than the limit of %d waypoints", WAYPOINT_LIMIT);
    route->items = read_each(reader, field, value, read_position, sizeof(Position), &route->count);
    return route->items;
}
