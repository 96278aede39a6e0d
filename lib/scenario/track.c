#include "lib/scenario/track.h"

#include "lib/core/clock.h"
#include "lib/scenario/mover.h"

// An actor as the script has left it, at the start of `slot`.
typedef struct {
    Mover mover;
    const ActorSpec *spec;
    int64_t slot;
} Traveller;

static void add_legs(Track *track, const Traveller *traveller, int64_t last_slot, double slot_s) {
    Mover mover = traveller->mover;
    double slot = (double)traveller->slot, end = (double)last_slot;
    double slot_m = mover.speed_mps * slot_s;
    do {
        Leg leg = {slot, end, mover.at, mover.at, traveller->spec->level_db};
        if (mover.route.count && slot_m > 0) {
            Position next = *mover.route.items++;
            mover.route.count--;
            double slots = distance_m(mover.at, next) / slot_m;
            bool arrives = slot + slots <= end;
            leg.to_slot = arrives ? slot + slots : end;
            leg.to = arrives ? next : position_between(mover.at, next, (end - slot) / slots);
        }
        *APPEND(*track) = leg;
        mover.at = leg.to;
        slot = leg.to_slot;
    } while (slot < end);
}

static void follow(Track *track, Traveller *traveller, int64_t until_slot, double slot_s) {
    if (until_slot == traveller->slot)
        return;
    if (traveller->spec->active)
        add_legs(track, traveller, until_slot - 1, slot_s);
    mover_travel(&traveller->mover, (double)(until_slot - traveller->slot) * slot_s);
    traveller->slot = until_slot;
}

static bool alters_track(const Traveller *traveller, const Change *change) {
    const ActorSpec *before = traveller->spec, *after = &change->spec;
    const Mover *mover = &traveller->mover;
    bool moves = change->moved && (mover_is_moving(mover) || distance_m(mover->at, after->at) > 0);
    return moves || change->rerouted || after->active != before->active ||
           after->level_db != before->level_db || after->speed_mps != before->speed_mps;
}

Track *tracks_create(const Scenario *scenario, int64_t slot_ns) {
    size_t count = scenario->actors.count;
    double slot_s = to_seconds(slot_ns);
    Track *tracks = NEW_ARRAY(Track, count);
    Traveller *actors = NEW_ARRAY(Traveller, count);
    for (size_t i = 0; i < count; i++)
        actors[i] =
            (Traveller){mover_start(&scenario->actors.items[i]), &scenario->actors.items[i]};
    EACH (step, scenario->script) {
        EACH (change, step->changes) {
            Traveller *traveller = &actors[change->actor];
            if (!alters_track(traveller, change))
                continue;
            follow(&tracks[change->actor], traveller, step->slot, slot_s);
            mover_apply(&traveller->mover, change);
            traveller->spec = &change->spec;
        }
    }
    for (size_t i = 0; i < count; i++)
        follow(&tracks[i], &actors[i], scenario->timing.slots, slot_s);
    free(actors);
    return tracks;
}

void tracks_destroy(Track *tracks, size_t count) {
    for (size_t i = 0; i < count; i++)
        free(tracks[i].items);
    free(tracks);
}

static int compare_to_leg(const void *key, const void *item) {
    const Leg *leg = item;
    double slot = *(const double *)key;
    return (slot > leg->to_slot) - (slot < leg->from_slot);
}

const Leg *track_leg(const Track *track, double slot) {
    return track->count ? bsearch(&slot, track->items, track->count, sizeof(Leg), compare_to_leg)
                        : NULL;
}

Position leg_position(const Leg *leg, double slot) {
    double slots = leg->to_slot - leg->from_slot;
    return position_between(leg->from, leg->to, slots > 0 ? (slot - leg->from_slot) / slots : 1);
}

bool meeting_next(Meeting *meeting) {
    size_t *passed = meeting->passed;
    while (passed[0] < meeting->first->count && passed[1] < meeting->second->count) {
        const Leg *a = meeting->legs[0] = &meeting->first->items[passed[0]];
        const Leg *b = meeting->legs[1] = &meeting->second->items[passed[1]];
        passed[a->to_slot >= b->to_slot]++;
        meeting->from_slot = ceil(fmax(a->from_slot, b->from_slot));
        meeting->to_slot = floor(fmin(a->to_slot, b->to_slot));
        if (meeting->from_slot <= meeting->to_slot)
            return true;
    }
    return false;
}

unsigned meeting_steps(const Meeting *meeting) {
    // A route of many legs passes through much the same water again.
    double most =
        fmax(3, fmin(64, 400.0 / (double)(meeting->first->count + meeting->second->count)));
    const double step_m = 20, depth_step_m = 2;
    double steps = 0;
    for (int i = 0; i < 2; i++) {
        Position from = leg_position(meeting->legs[i], meeting->from_slot),
                 to = leg_position(meeting->legs[i], meeting->to_slot);
        steps +=
            fmax(distance_m(from, to) / step_m, fabs(to.depth_m - from.depth_m) / depth_step_m);
    }
    return (unsigned)fmin(ceil(steps), fmin(most, meeting->to_slot - meeting->from_slot));
}

double meeting_slot(const Meeting *meeting, unsigned step, unsigned steps) {
    return meeting->from_slot +
           (steps ? round((meeting->to_slot - meeting->from_slot) * step / steps) : 0);
}
