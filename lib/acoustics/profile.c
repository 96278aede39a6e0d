#include "lib/acoustics/profile.h"

#include <math.h>
#include <stdbool.h>

static const double pressure_gradient = 0.017; // m/s a metre

static double speed_between(const ProfilePoint *above, const ProfilePoint *below, double depth_m) {
    double share = (depth_m - above->depth_m) / (below->depth_m - above->depth_m);
    return above->speed_mps + share * (below->speed_mps - above->speed_mps);
}

double profile_speed_mps(Profile profile, double depth_m) {
    const ProfilePoint *last = &profile.items[profile.count - 1], *below = profile.items;
    if (depth_m >= last->depth_m)
        return last->speed_mps + pressure_gradient * (depth_m - last->depth_m);
    while (below->depth_m < depth_m)
        below++;
    return below == profile.items ? below->speed_mps : speed_between(below - 1, below, depth_m);
}

typedef struct {
    size_t index;
    double error_mps;
} Outlier;

// The point that lies farthest from the lines between those chosen.
static Outlier worst_outlier(Profile profile, const bool *chosen) {
    Outlier worst = {0};
    for (size_t above = 0, below = 1; below < profile.count; below++) {
        for (size_t i = above + 1; chosen[below] && i < below; i++) {
            const ProfilePoint *point = &profile.items[i];
            double error_mps =
                fabs(point->speed_mps -
                     speed_between(&profile.items[above], &profile.items[below], point->depth_m));
            worst = error_mps > worst.error_mps ? (Outlier){i, error_mps} : worst;
        }
        above = chosen[below] ? below : above;
    }
    return worst;
}

double profile_thin(Profile *profile) {
    const double tolerance_mps = 0.1;
    if (profile->count <= PROFILE_LIMIT)
        return 0;
    bool *chosen = NEW_ARRAY(bool, profile->count);
    chosen[0] = chosen[profile->count - 1] = true;
    Outlier worst = worst_outlier(*profile, chosen);
    for (size_t count = 2; count < PROFILE_LIMIT && worst.error_mps > tolerance_mps; count++) {
        chosen[worst.index] = true;
        worst = worst_outlier(*profile, chosen);
    }
    KEEP_IF(point, *profile, chosen[point - profile->items]);
    free(chosen);
    return fmax(worst.error_mps, tolerance_mps);
}

Profile profile_fit(Profile profile, double depth_m, Arena *arena) {
    Profile fitted = {ARENA_ARRAY(arena, ProfilePoint, profile.count + 2)};
    fitted.items[fitted.count++] = (ProfilePoint){0, profile_speed_mps(profile, 0)};
    EACH (point, profile)
        if (point->depth_m > 0 && point->depth_m < depth_m)
            fitted.items[fitted.count++] = *point;
    fitted.items[fitted.count++] = (ProfilePoint){depth_m, profile_speed_mps(profile, depth_m)};
    return fitted;
}
