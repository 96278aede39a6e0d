#include "lib/report/ocean.h"

#include "lib/acoustics/slopes.h"
#include "lib/actor/codec.h"
#include "lib/core/clock.h"
#include "lib/core/file.h"
#include "lib/core/json.h"

#include <unistd.h>

enum { MAP_RANGES = 60, MAP_DEPTHS = 30, MOST_MAPPED_ACTORS = 100, MOST_MAPPED_WAYPOINTS = 100 };
enum { DRAWN_RAYS = 12 };

static Path first_path(const Scenario *scenario, Tracer *tracer, unsigned from, unsigned to) {
    const ActorSpec *actors = scenario->actors.items;
    return scenario_path(scenario, tracer, &scenario->sea, (Placed){from, actors[from].at},
                         (Placed){to, actors[to].at});
}

// A straight line, or a measured loss, is one ray.
static Ray *rays_with_gains(const Sea *sea, const Path *path, Transect transect, double hz,
                            size_t *count) {
    bool is_one = !path->rays.count || !isnan(path->measured_loss_db);
    float dip = atan2(transect.to_depth_m - transect.from_depth_m, transect.range_m);
    Ray *rays = NEW_ARRAY(Ray, *count = is_one ? 1 : path->rays.count);
    *rays = (Ray){to_seconds(path->delay_ns), from_db(-path_loss_db(sea, path, hz)), .launch = dip,
                  .arrival = dip};
    for (size_t i = 0; !is_one && i < *count; i++) {
        rays[i] = path_ray(path, i);
        rays[i].power = ray_gain(&rays[i], path_attenuation(sea, path, hz));
        rays[i].delay_s += to_seconds(path->delay_ns - to_ns(path->first_s));
    }
    return rays;
}

// The first delay is that of the earliest path within 10 dB of the strongest. The spread is over
// those within 30 dB.
static void add_delays(json_t *link, const Ray *rays, size_t count) {
    double strongest = 0, first_s = INFINITY, power = 0, mean_s = 0, variance = 0;
    for (size_t i = 0; i < count; i++)
        strongest = fmax(strongest, rays[i].power);
    for (size_t i = 0; i < count; i++) {
        if (rays[i].power >= strongest / 10)
            first_s = fmin(first_s, rays[i].delay_s);
        if (rays[i].power > strongest / 1000) {
            power += rays[i].power;
            double off_s = rays[i].delay_s - mean_s;
            mean_s += off_s * rays[i].power / power;
            variance += rays[i].power * off_s * (rays[i].delay_s - mean_s);
        }
    }
    json_object_set_new(link, "first_delay_s", json_real(first_s));
    json_object_set_new(link, "rms_spread_s",
                        json_real(power > 0 ? sqrt(fmax(0, variance) / power) : 0));
}

static json_t *paths_json(const Ray *rays, size_t count) {
    json_t *paths = json_array();
    for (const Ray *ray = rays; ray < rays + count; ray++)
        json_array_append_new(
            paths, json_pack("{sf sf sf sf si si sb}", "delay_s", ray->delay_s, "loss_db",
                             -to_db(fmax(ray->power, 1e-300)), "launch_deg",
                             ray->launch * 180 / M_PI, "arrival_deg", ray->arrival * 180 / M_PI,
                             "surface_bounces", ray->surface_bounces, "bottom_bounces",
                             ray->bottom_bounces, "is_floor", ray->id >= LAND_RAY));
    return paths;
}

json_t *ocean_link_json(const Scenario *scenario, unsigned from, unsigned to, double frequency_hz) {
    const ActorSpec *source = &scenario->actors.items[from],
                    *listener = &scenario->actors.items[to];
    Tracer tracer = {0};
    Path path = first_path(scenario, &tracer, from, to);
    Transect transect = transect_between(source->at, listener->at);
    size_t count;
    Ray *rays = rays_with_gains(&scenario->sea, &path, transect, frequency_hz, &count);
    json_t *link = json_pack(
        "{ss ss sf sf sf sf sf}", "from", source->entry, "to", listener->entry, "from_depth_m",
        transect.from_depth_m, "to_depth_m", transect.to_depth_m, "range_m", transect.range_m,
        "frequency_hz", frequency_hz, "loss_db", path_loss_db(&scenario->sea, &path, frequency_hz));
    add_delays(link, rays, count);
    json_object_set_new(link, "in_shadow", json_boolean(rays[0].id >= LAND_RAY && count == 1));
    json_object_set_new(link, "behind_land", json_boolean(rays[0].id == LAND_RAY));
    json_object_set_new(link, "is_measured", json_boolean(!isnan(path.measured_loss_db)));
    json_object_set_new(link, "gathered_s",
                        json_pack("[f,f]", to_seconds(path.delay_ns),
                                  to_seconds(path.delay_ns) + scenario->sea.equaliser_s));
    json_object_set_new(link, "paths", paths_json(rays, count));
    free(rays);
    tracer_release(&tracer);
    return link;
}

// By its range from the source, whatever its bearing. The extent grows to hold it.
static json_t *place_json(Position source, Position at, Transect *extent) {
    Transect transect = transect_between(source, at);
    extent->range_m = fmax(extent->range_m, 1.1 * transect.range_m);
    extent->to_depth_m = fmax(extent->to_depth_m, 1.25 * transect.to_depth_m);
    return json_pack("[f,f]", transect.range_m, transect.to_depth_m);
}

static json_t *actor_json(const ActorSpec *actor, Position source, Transect *extent) {
    json_t *route = json_array();
    EACH (waypoint, actor->waypoints)
        if (json_array_size(route) < MOST_MAPPED_WAYPOINTS)
            json_array_append_new(route, place_json(source, *waypoint, extent));
    return json_pack("{ss ss so so}", "name", actor->entry, "role", role_name(actor->role), "at",
                     place_json(source, actor->at, extent), "route", route);
}

// The link's two ends come first. Nodes come last, so that a crowd of them hides no jammer.
static json_t *actors_json(const Scenario *scenario, unsigned from, unsigned to, Transect *extent) {
    const ActorSpec *actors = scenario->actors.items;
    json_t *list = json_pack("[o,o]", actor_json(&actors[from], actors[from].at, extent),
                             actor_json(&actors[to], actors[from].at, extent));
    for (int nodes = 0; nodes < 2; nodes++)
        for (unsigned i = 0; i < scenario->actors.count; i++)
            if (i == actors[i].first_of_entry && i != from && i != to &&
                (actors[i].role == ROLE__NODE) == nodes &&
                json_array_size(list) < MOST_MAPPED_ACTORS)
                json_array_append_new(list, actor_json(&actors[i], actors[from].at, extent));
    return list;
}

// At that range from one place, toward the other.
static Position along(Position from, Position to, double range_m, double depth_m) {
    double bearing = atan2(to.y_m - from.y_m, to.x_m - from.x_m);
    return (Position){from.x_m + range_m * cos(bearing), from.y_m + range_m * sin(bearing),
                      depth_m};
}

// By depth and then by range, at the middle of each cell, along the link's bearing. It is null out
// of the water, and outside a grid of arrivals.
static json_t *losses_json(const Sea *sea, Position source, Position toward, Transect extent,
                           double frequency_hz) {
    Tracer tracer = {0};
    json_t *rows = json_array();
    for (int row = 0; row < MAP_DEPTHS; row++) {
        json_t *cells = json_array();
        for (int column = 0; column < MAP_RANGES; column++) {
            Position at = along(source, toward, extent.range_m * (column + 0.5) / MAP_RANGES,
                                extent.to_depth_m * (row + 0.5) / MAP_DEPTHS);
            bool is_known =
                sea_check_place(sea, at, &(Error){0}) &&
                (!sea->arrivals || arrivals_cover(sea->arrivals, transect_between(source, at)));
            Path path = is_known ? path_between(&tracer, sea, source, at) : (Path){0};
            json_array_append_new(
                cells, is_known ? json_real(round(10 * path_loss_db(sea, &path, frequency_hz)) / 10)
                                : json_null());
        }
        json_array_append_new(rows, cells);
    }
    tracer_release(&tracer);
    return rows;
}

static bool has_own_rays(const Sea *sea) {
    return sea->propagation && !sea->propagation->is_imported;
}

static json_t *profile_json(const Sea *sea, double depth_m) {
    json_t *points = json_array();
    Arena arena = {0};
    if (sea->profile.count || has_own_rays(sea)) {
        Profile profile = profile_fit(sea_profile(sea, (ProfilePoint[2]){0}), depth_m, &arena);
        EACH (point, profile)
            json_array_append_new(points, json_pack("[f,f]", point->depth_m, point->speed_mps));
    }
    arena_release(&arena);
    return points;
}

// It frees the points.
static json_t *section_json(Section section) {
    json_t *points = json_array();
    EACH (point, section)
        json_array_append_new(points, json_pack("[f,f]", round(10 * point->range_m) / 10,
                                                round(100 * point->depth_m) / 100));
    free(section.items);
    return points;
}

// The page draws rays over a flat bottom itself. Over a slope, the loudest are given their courses.
static void add_courses(const Sea *sea, Position from, Position to, json_t *paths) {
    Section section = bathymetry_section(sea->bathymetry, from, to);
    for (int drawn = 0; drawn < DRAWN_RAYS; drawn++) {
        json_t *loudest = NULL, *path;
        size_t i;
        json_array_foreach (paths, i, path)
            if (!json_object_get(path, "course") &&
                (!loudest || number_at(path, "loss_db") < number_at(loudest, "loss_db")))
                loudest = path;
        if (!loudest)
            break;
        Ray ray = {.launch = number_at(loudest, "launch_deg") * M_PI / 180,
                   .arrival = number_at(loudest, "arrival_deg") * M_PI / 180};
        json_object_set_new(loudest, "course",
                            section_json(slopes_course(sea_profile(sea, (ProfilePoint[2]){0}),
                                                       section, transect_between(from, to), ray)));
    }
    free(section.items);
}

json_t *ocean_picture_json(const Scenario *scenario, unsigned from, unsigned to,
                           double frequency_hz) {
    const Sea *sea = &scenario->sea;
    Position source = scenario->actors.items[from].at, listener = scenario->actors.items[to].at;
    Transect extent = {source.depth_m, 10, 100};
    json_t *actors = actors_json(scenario, from, to, &extent), *bottom = NULL,
           *link = ocean_link_json(scenario, from, to, frequency_hz);
    if (sea->bathymetry) {
        Section section =
            bathymetry_section(sea->bathymetry, source, along(source, listener, extent.range_m, 0));
        extent.to_depth_m = fmin(extent.to_depth_m, sea->depth_m);
        EACH (point, section)
            extent.to_depth_m = fmax(extent.to_depth_m, 1.03 * point->depth_m);
        bottom = section_json(section);
    } else {
        extent.to_depth_m = sea->depth_m ?: extent.to_depth_m;
    }
    if (sea->propagation == &sloping_rays)
        add_courses(sea, source, listener, json_object_get(link, "paths"));
    int entries = 0;
    EACH (actor, scenario->actors)
        entries += actor == &scenario->actors.items[actor->first_of_entry];
    return json_pack("{si so so so* so sf sf so sb}", "entries", entries, "link", link, "profile",
                     profile_json(sea, extent.to_depth_m), "bottom", bottom, "actors", actors,
                     "range_m", extent.range_m, "depth_m", extent.to_depth_m, "losses_db",
                     losses_json(sea, source, listener, extent, frequency_hz), "has_rays",
                     has_own_rays(sea));
}

// A node and its peer if there are any; failing that, the first two entries.
static bool find_first_link(const Scenario *scenario, unsigned *from, unsigned *to) {
    const ActorSpec *actors = scenario->actors.items;
    *from = *to = 0;
    for (unsigned i = scenario->actors.count; i-- > 0;)
        *to = actors[i].first_of_entry ?: *to;
    for (unsigned i = scenario->actors.count; i-- > 0;) {
        if (actors[i].role == ROLE__NODE && actors[i].node.peer >= 0) {
            *from = i;
            *to = actors[i].node.peer;
        }
    }
    return *from != *to;
}

bool ocean_picture_save(const Scenario *scenario, const char *folder, Error *error) {
    unsigned from, to;
    if (!scenario->sea.propagation || !find_first_link(scenario, &from, &to))
        return true;
    const Mode *mode = scenario->actors.items[from].device->mode;
    json_t *picture = ocean_picture_json(scenario, from, to,
                                         mode ? span_centre(mode->span) : scenario->sea.centre_hz);
    char *text = json_dumps(picture, JSON_COMPACT | JSON_REAL_PRECISION(9)),
         *path = text_format("%s/ocean.json", folder);
    bool written = file_write(path, text, strlen(text), error);
    free(path);
    free(text);
    json_decref(picture);
    return written;
}

bool ocean_picture_load(const char *folder, json_t **picture, Error *error) {
    char *path = text_format("%s/ocean.json", folder);
    json_error_t fault;
    *picture = json_load_file(path, 0, &fault);
    bool loaded = *picture || access(path, F_OK) != 0 ||
                  FAIL(error, STATUS_BAD_INPUT, "%s: %s", path, fault.text);
    free(path);
    return loaded;
}
