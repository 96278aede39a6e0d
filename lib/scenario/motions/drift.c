// With `sea.current`, which carries it no higher than the surface and no lower than the bottom.
#include "lib/scenario/motion.h"
#include "lib/scenario/reading/reading.h"

static const double for_ever_s = 1e10;

typedef struct {
    Position current; // a second's way
    double bottom_m;
} Water;

static bool prepare(Reader *reader, ActorSpec *actor, void *water) {
    const Scenario *scenario = scenario_of(reader);
    *(Water *)water = (Water){scenario->sea.current, scenario->sea.depth_m ?: DEEPEST_M};
    const Tree *sea = tree_get(scenario->resolved, "sea");
    return (sea && tree_get(sea, "current")) ||
           BLAME(actor->source, reader->error, "to `drift`, it needs `sea.current`");
}

static void go_on(Leg *leg) {
    const Water *water = leg->voyage.options;
    Position way = water->current, from = leg->from;
    double last_m = !way.depth_m ? from.depth_m : way.depth_m < 0 ? 0 : water->bottom_m;
    way.depth_m = last_m == from.depth_m ? 0 : way.depth_m;
    double lasts_s = way.depth_m ? (last_m - from.depth_m) / way.depth_m : for_ever_s;
    leg->speed_mps = distance_m(way, (Position){0});
    leg_head_for(leg,
                 (Position){from.x_m + way.x_m * lasts_s, from.y_m + way.y_m * lasts_s, last_m});
}

const Motion drift_motion = {"drift", NULL, sizeof(Water), prepare, go_on, .is_unpowered = true};
