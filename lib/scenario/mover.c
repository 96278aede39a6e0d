#include "lib/scenario/mover.h"

Mover mover_start(const ActorSpec *actor) {
    return (Mover){actor->at, actor->waypoints, actor->speed_mps};
}

void mover_apply(Mover *mover, const Change *change) {
    mover->speed_mps = change->spec.speed_mps;
    if (change->moved)
        mover->at = change->spec.at;
    if (change->rerouted)
        mover->route = change->spec.waypoints;
}

void mover_travel(Mover *mover, double seconds) {
    double left_m = mover->speed_mps * seconds;
    for (; mover_is_moving(mover); mover->route.items++, mover->route.count--) {
        double leg_m = distance_m(mover->at, *mover->route.items);
        if (leg_m > left_m) {
            mover->at = position_between(mover->at, *mover->route.items, left_m / leg_m);
            return;
        }
        mover->at = *mover->route.items;
        left_m -= leg_m;
    }
}
