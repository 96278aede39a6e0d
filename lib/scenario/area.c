#include "lib/scenario/area.h"

enum { SLOTS_A_MOVE = 1000 }; // enough for it to be sampled as finely as any route

static void widen(Area *box, Position at) {
    box->least = (Position){fmin(box->least.x_m, at.x_m), fmin(box->least.y_m, at.y_m),
                            fmin(box->least.depth_m, at.depth_m)};
    box->most = (Position){fmax(box->most.x_m, at.x_m), fmax(box->most.y_m, at.y_m),
                           fmax(box->most.depth_m, at.depth_m)};
}

Area area_around(const ActorSpec *actor, const Track *track) {
    Area box = actor_steers(actor) ? actor->area : (Area){actor->at, actor->at};
    widen(&box, actor->at);
    EACH (leg, *track) {
        widen(&box, leg->from);
        widen(&box, leg->to);
    }
    return box;
}

static Position nearest_in(Area box, Position to) {
    return (Position){fmax(box.least.x_m, fmin(to.x_m, box.most.x_m)),
                      fmax(box.least.y_m, fmin(to.y_m, box.most.y_m)),
                      fmax(box.least.depth_m, fmin(to.depth_m, box.most.depth_m))};
}

static Position corner(Area box, bool east, bool north, bool deep) {
    return (Position){(east ? box.most : box.least).x_m, (north ? box.most : box.least).y_m,
                      (deep ? box.most : box.least).depth_m};
}

static double loudest_db(const Track *track) {
    double level_db = 0;
    EACH (leg, *track)
        level_db = fmax(level_db, leg->level_db);
    return level_db;
}

Meeting area_meeting(const Scenario *scenario, const Track *tracks, unsigned first, unsigned second,
                     Roaming *roaming) {
    const ActorSpec *actors = scenario->actors.items;
    Meeting planned = {&tracks[first], &tracks[second]}, trial = planned;
    if ((!actor_steers(&actors[first]) && !actor_steers(&actors[second])) || !meeting_next(&trial))
        return planned;
    Area a = area_around(&actors[first], planned.first),
         b = area_around(&actors[second], planned.second);
    Position near_a = nearest_in(a, b.least), near_b = nearest_in(b, near_a);
    bool east = a.most.x_m - b.least.x_m > b.most.x_m - a.least.x_m,
         north = a.most.y_m - b.least.y_m > b.most.y_m - a.least.y_m;
    size_t moves = COUNT(*roaming->legs);
    for (size_t i = 0; i < moves; i++) {
        double start = (double)i * SLOTS_A_MOVE, end = start + SLOTS_A_MOVE - 1;
        roaming->legs[0][i] =
            (Leg){start, end, near_a, corner(a, east, north, i & 1), loudest_db(planned.first)};
        roaming->legs[1][i] =
            (Leg){start, end, near_b, corner(b, !east, !north, i & 2), loudest_db(planned.second)};
    }
    for (size_t i = 0; i < COUNT(roaming->tracks); i++)
        roaming->tracks[i] = (Track){roaming->legs[i], moves};
    return (Meeting){&roaming->tracks[0], &roaming->tracks[1]};
}
