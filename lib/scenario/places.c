// Positions and routes.
#include "lib/scenario/reading.h"

static const double farthest_m = 1e7, deepest_m = 11000;

bool read_position(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    if (value->count > 3 && !check_decimal_commas(reader, value))
        return false;
    if (value->kind != TREE_LIST || value->count != 3)
        return BLAME(value, reader->error, "a position is [x, y, depth], in metres");
    Position *position = target;
    const Tree *x = value->first, *y = x->next, *depth = y->next;
    double bottom_m = scenario_of(reader)->sea.depth_m;
    return quantity_read(x, UNIT_METRE, -farthest_m, farthest_m, &position->x_m, reader->error) &&
           quantity_read(y, UNIT_METRE, -farthest_m, farthest_m, &position->y_m, reader->error) &&
           quantity_read(depth, UNIT_METRE, 0, deepest_m, &position->depth_m, reader->error) &&
           (!bottom_m || position->depth_m <= bottom_m ||
            BLAME(value, reader->error, "%g m deep is under the bottom, which is at %g m",
                  position->depth_m, bottom_m));
}

bool read_route(Reader *reader, const Field *field, Tree *value, void *target) {
    enum { WAYPOINT_LIMIT = 10000 };
    Positions *route = target;
    if (!expect_collection(reader, value, TREE_LIST))
        return false;
    if (value->count > WAYPOINT_LIMIT)
        return BLAME(value, reader->error, "more than the limit of %d waypoints", WAYPOINT_LIMIT);
    route->items = read_each(reader, field, value, read_position, sizeof(Position), &route->count);
    return route->items;
}
