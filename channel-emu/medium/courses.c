#include "channel-emu/medium/courses.h"

typedef struct {
    double from_s;
    Mover mover;
    Position goal; // a copy of a route of one point, which an actor that steers will overwrite
} Fix;

typedef LIST(Fix) Fixes;

struct Courses {
    size_t count;
    Fixes of_actor[];
};

static Fix fix_of(Mover mover, double from_s) {
    return (Fix){from_s, mover, mover.route.count ? *mover.route.items : mover.at};
}

Courses *courses_create(const Scenario *scenario) {
    Courses *courses = allocate(1, sizeof *courses + scenario->actors.count * sizeof(Fixes));
    courses->count = scenario->actors.count;
    for (size_t i = 0; i < courses->count; i++)
        *APPEND(courses->of_actor[i]) = fix_of(mover_start(&scenario->actors.items[i]), 0);
    return courses;
}

void courses_destroy(Courses *courses) {
    for (size_t i = 0; i < courses->count; i++)
        free(courses->of_actor[i].items);
    free(courses);
}

void courses_follow(Courses *courses, const Geometry *geometry, double now_s, double before_s) {
    for (unsigned i = 0; i < courses->count; i++) {
        Fixes *course = &courses->of_actor[i];
        const Mover *mover = geometry_mover(geometry, i),
                    *last = &course->items[course->count - 1].mover;
        if (mover_is_moving(mover) || mover_is_moving(last) || distance_m(mover->at, last->at) > 0)
            *APPEND(*course) = fix_of(*mover, now_s);
        size_t gone = 0;
        while (gone + 1 < course->count && course->items[gone + 1].from_s < before_s)
            gone++;
        DROP_FIRST(*course, gone);
    }
}

bool courses_is_still(const Courses *courses, unsigned actor) {
    const Fixes *course = &courses->of_actor[actor];
    return course->count == 1 && !mover_is_moving(&course->items->mover);
}

Position courses_position(const Courses *courses, unsigned actor, double time_s) {
    const Fixes *course = &courses->of_actor[actor];
    const Fix *fix = &course->items[course->count - 1];
    while (fix > course->items && fix->from_s > time_s)
        fix--;
    Mover mover = fix->mover;
    Position goal = fix->goal;
    if (mover.route.count == 1)
        mover.route.items = &goal;
    if (time_s > fix->from_s)
        mover_travel(&mover, time_s - fix->from_s);
    return mover.at;
}
