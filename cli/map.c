// seajam map
#include "cli/commands.h"
#include "cli/map/sounding.h"
#include "cli/options.h"
#include "cli/scenarios.h"
#include "lib/actor/codec.h"
#include "lib/core/pool.h"
#include "lib/report/page.h"

#include <unistd.h>

enum { SCENARIO, NAME, ARGUMENTS };
enum { DEPTH = 0x300, RANGE, TOWARD, POINTS, MOST_POINTS = 500, MOST_DRAWN_ACTORS = 200 };
enum { PLAN, SECTION, VIEWS };

typedef struct {
    const char *words[ARGUMENTS], *toward, *out;
    Settings settings;
    double depth_m, range_m; // NaN for the default
    size_t points;
    unsigned jobs;
} Options;

static const struct argp_option option_list[] = {
    {"out", 'o', "DIR", 0, "For report.html and map.csv (default: runs/map-NAME)"},
    {"depth", DEPTH, "LENGTH", 0, "Of the view from above (default: that of the actor's peer)"},
    {"range", RANGE, "LENGTH", 0,
     "How far to map each way from the actor (default: around all actors)"},
    {"toward", TOWARD, "ACTOR", 0, "Whom the section passes through (default: the actor's peer)"},
    {"points", POINTS, "N", 0, "Along each side (default: 100)"},
    {"jobs", 'j', "N", 0, "How many cores to use (default: all)"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state) {
    Options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->settings;
        return 0;
    case 'o':
        options->out = value;
        return 0;
    case DEPTH:
        options->depth_m = option_quantity(state, "--depth", value, UNIT_METRE, 0, 11000);
        return 0;
    case RANGE:
        options->range_m = option_quantity(state, "--range", value, UNIT_METRE, 1, 1e6);
        return 0;
    case TOWARD:
        options->toward = value;
        return 0;
    case POINTS:
        options->points =
            (size_t)option_quantity(state, "--points", value, UNIT_NONE, 2, MOST_POINTS);
        return 0;
    case 'j':
        options->jobs = (unsigned)option_quantity(state, "--jobs", value, UNIT_NONE, 1, JOB_LIMIT);
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num >= ARGUMENTS)
            return ARGP_ERR_UNKNOWN;
        options->words[state->arg_num] = value;
        return 0;
    case ARGP_KEY_END:
        if (state->arg_num < ARGUMENTS)
            argp_error(state, "name a scenario and one of its nodes");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

// ---- Where ----

// The view from above is a square, and the section crosses it through the actor.
typedef struct {
    const Scenario *scenario;
    const ActorSpec *actor, *toward;
    size_t points;
    Position corner; // the south-west one, at the view's depth
    double side_m;
    double east, north, first_m, last_m,
        deepest_m; // of the section, whose ranges are from the actor
    Sounding *sounding;
    Coverage *cells; // by view, row and column
} Map;

static Position section_place(const Map *map, double range_m, double depth_m) {
    return (Position){map->actor->at.x_m + range_m * map->east,
                      map->actor->at.y_m + range_m * map->north, depth_m};
}

static Position place_of(const Map *map, size_t cell) {
    size_t points = map->points, row = cell / points % points;
    double across = ((double)(cell % points) + 0.5) / (double)points,
           down = ((double)row + 0.5) / (double)points;
    if (cell >= points * points)
        return section_place(map, map->first_m + across * (map->last_m - map->first_m),
                             down * map->deepest_m);
    return (Position){map->corner.x_m + across * map->side_m, map->corner.y_m + down * map->side_m,
                      map->corner.depth_m};
}

// NaN where it is not known.
static double bottom_m(const Map *map, Position at) {
    const Sea *sea = &map->scenario->sea;
    return sea->bathymetry ? bathymetry_depth_m(sea->bathymetry, at) : sea->depth_m ?: NAN;
}

static void frame_plan(Map *map, const Options *options) {
    const double least_side_m = 500, margin = 1.5;
    Position least = map->actor->at, most = least;
    EACH (other, map->scenario->actors) {
        if (!isnan(options->range_m) || other->role == ROLE__PRIMARY)
            continue;
        least = (Position){fmin(least.x_m, other->at.x_m), fmin(least.y_m, other->at.y_m)};
        most = (Position){fmax(most.x_m, other->at.x_m), fmax(most.y_m, other->at.y_m)};
    }
    map->side_m =
        isnan(options->range_m)
            ? fmax(least_side_m, margin * fmax(most.x_m - least.x_m, most.y_m - least.y_m))
            : 2 * options->range_m;
    map->corner = (Position){(least.x_m + most.x_m - map->side_m) / 2,
                             (least.y_m + most.y_m - map->side_m) / 2,
                             isnan(options->depth_m) ? map->toward->at.depth_m : options->depth_m};
}

static void frame_section(Map *map) {
    Position from = map->actor->at;
    double bearing = atan2(map->toward->at.y_m - from.y_m, map->toward->at.x_m - from.x_m);
    map->east = cos(bearing);
    map->north = sin(bearing);
    map->first_m = -INFINITY;
    map->last_m = INFINITY;
    for (int axis = 0; axis < 2; axis++) {
        double step = axis ? map->north : map->east,
               edge_m = axis ? map->corner.y_m - from.y_m : map->corner.x_m - from.x_m;
        map->first_m = fmax(map->first_m, fmin(edge_m / step, (edge_m + map->side_m) / step));
        map->last_m = fmin(map->last_m, fmax(edge_m / step, (edge_m + map->side_m) / step));
    }
    for (size_t column = 0; column < map->points; column++)
        map->deepest_m =
            fmax(map->deepest_m, bottom_m(map, place_of(map, map->points * map->points + column)));
    map->deepest_m = map->deepest_m ?: fmax(100, 2 * fmax(from.depth_m, map->toward->at.depth_m));
}

// With no peer, the section points to the farthest node.
static bool frame(Map *map, const Options *options, Error *error) {
    const ActorSpec *actors = map->scenario->actors.items;
    unsigned actor, toward;
    if (!find_named_actor(map->scenario, options->words[NAME], &actor, error) ||
        (options->toward && !find_named_actor(map->scenario, options->toward, &toward, error)))
        return false;
    map->toward = map->actor = &actors[actor];
    if (map->actor->role != ROLE__NODE)
        return FAIL(error, STATUS_BAD_INPUT, "`%s` is a %s; only a node's frames can be mapped",
                    map->actor->name, role_name(map->actor->role));
    EACH (other, map->scenario->actors)
        if (other->role == ROLE__NODE &&
            distance_m(other->at, map->actor->at) > distance_m(map->toward->at, map->actor->at))
            map->toward = other;
    if (options->toward || map->actor->node.peer >= 0)
        map->toward = &actors[options->toward ? (int)toward : map->actor->node.peer];
    frame_plan(map, options);
    frame_section(map);
    return true;
}

static bool cover_row(void *context, size_t row, void *result, Error *error) {
    (void)error;
    const Map *map = context;
    for (size_t column = 0; column < map->points; column++)
        ((Coverage *)result)[column] =
            sounding_coverage(map->sounding, place_of(map, row * map->points + column));
    return true;
}

// ---- What is written ----

static void write_cell(FILE *file, double number, int decimals) {
    fputc(',', file);
    if (isfinite(number))
        fprintf(file, "%.*f", decimals, number);
}

static void write_csv(FILE *file, const void *context) {
    const Map *map = context;
    const Sea *sea = &map->scenario->sea;
    fprintf(file, "view,x_m,y_m,depth_m,bottom_m,loss_db,snr_db,delivery,jammed_delivery%s\n",
            sea->has_origin ? ",lat,lon" : "");
    for (size_t i = 0; i < VIEWS * map->points * map->points; i++) {
        Position at = place_of(map, i);
        const Coverage *cell = &map->cells[i];
        fputs(i < map->points * map->points ? "plan" : "section", file);
        double lengths[] = {at.x_m,        at.y_m,      at.depth_m, bottom_m(map, at),
                            cell->loss_db, cell->snr_db};
        for (size_t k = 0; k < COUNT(lengths); k++)
            write_cell(file, lengths[k], 2);
        write_cell(file, cell->delivery, 3);
        write_cell(file, cell->jammed_delivery, 3);
        if (sea->has_origin) {
            LatLon place = projection_to_lat_lon(sea->origin, at);
            fprintf(file, ",%.6f,%.6f", place.lat, place.lon);
        }
        fputc('\n', file);
    }
}

static json_t *rounded(double number, double scale) {
    return json_real(round(number * scale) / scale) ?: json_null();
}

static json_t *view_json(const Map *map, size_t view) {
    size_t count = map->points * map->points;
    json_t *quiet = json_array(), *jammed = json_array(), *bottom = json_array();
    for (size_t i = view * count; i < (view + 1) * count; i++) {
        json_array_append_new(quiet, rounded(map->cells[i].delivery, 100));
        json_array_append_new(jammed, rounded(map->cells[i].jammed_delivery, 100));
        if (map->scenario->sea.bathymetry && (view == PLAN || i < count + map->points))
            json_array_append_new(bottom, rounded(bottom_m(map, place_of(map, i)), 10));
    }
    Position corner = map->corner;
    return json_pack("{s[ff] s[ff] so so so}", "x_m", view ? map->first_m : corner.x_m,
                     view ? map->last_m : corner.x_m + map->side_m, "y_m", view ? 0 : corner.y_m,
                     view ? map->deepest_m : corner.y_m + map->side_m, "delivery", quiet,
                     "jammed_delivery", jammed, "bottom_m", bottom);
}

static json_t *actor_json(const ActorSpec *actor) {
    return json_pack("{ss ss s[fff]}", "name", actor->name, "role", role_name(actor->role), "at",
                     actor->at.x_m, actor->at.y_m, actor->at.depth_m);
}

static bool write_page(const Map *map, const char *folder, Error *error) {
    json_t *actors = json_pack("[o,o]", actor_json(map->actor), actor_json(map->toward));
    EACH (other, map->scenario->actors)
        if (other != map->actor && other != map->toward && other->role != ROLE__PRIMARY &&
            (other->role == ROLE__JAMMER || json_array_size(actors) < MOST_DRAWN_ACTORS))
            json_array_append_new(actors, actor_json(other));
    json_t *data = json_pack(
        "{s{so sI sI sI sf s[ff] so so}}", "coverage", "actors", actors, "points",
        (json_int_t)map->points, "frames", (json_int_t)sounding_frames(map->sounding), "jammers",
        (json_int_t)sounding_jammers(map->sounding), "depth_m", map->corner.depth_m, "heading",
        map->east, map->north, "plan", view_json(map, PLAN), "section", view_json(map, SECTION));
    bool written = page_write(folder, (const char *[]){"map.js", "ocean.js", "coverage.js", NULL},
                              data, error);
    json_decref(data);
    return written;
}

static void print_summary(const Map *map, const char *folder) {
    const double holds = 0.9;
    double water = 0, quiet = 0, jammed = 0,
           cell_km2 = pow(map->side_m / 1000 / (double)map->points, 2);
    for (size_t i = 0; i < map->points * map->points; i++) {
        water += cell_km2 * !isnan(map->cells[i].delivery);
        quiet += cell_km2 * (map->cells[i].delivery >= holds);
        jammed += cell_km2 * (map->cells[i].jammed_delivery >= holds);
    }
    printf("At %g m deep, 9 in 10 of %s's frames arrive over %.3g of the %.3g km² mapped",
           map->corner.depth_m, map->actor->name, quiet, water);
    if (sounding_jammers(map->sounding))
        printf(", and over %.3g km² with the jammers", jammed);
    printf(".\nWrote %s/report.html and %s/map.csv.\n", folder, folder);
}

static bool draw(Map *map, const Options *options, const char *folder, Error *error) {
    if (!output_is_clear(folder, (const char *[]){"report.html", "map.csv", NULL}, error))
        return false;
    double reach_m = 2 * map->side_m;
    EACH (other, map->scenario->actors)
        reach_m = fmax(reach_m, 2 * map->side_m + distance_m(other->at, map->actor->at));
    map->sounding =
        sounding_record(map->scenario, map->actor - map->scenario->actors.items, reach_m, error);
    if (!map->sounding || !output_prepare_folder(folder, error))
        return false;
    map->cells = batch_run(&(Batch){"mapping", VIEWS * map->points, map->points * sizeof(Coverage),
                                    options->jobs, map, cover_row},
                           error);
    if (!map->cells || !output_write(folder, "map.csv", write_csv, map, error) ||
        !write_page(map, folder, error))
        return false;
    print_summary(map, folder);
    return true;
}

static char *default_folder(const char *name) {
    char *folder = text_format("runs/map-%s", name);
    for (unsigned number = 2; access(folder, F_OK) == 0; number++) {
        free(folder);
        folder = text_format("runs/map-%s-%u", name, number);
    }
    return folder;
}

bool command_map(int argc, char **argv, Error *error) {
    const struct argp parser = {option_list, parse_option, "SCENARIO NAME",
                                "Maps where a node's frames arrive, from above and in a section, "
                                "with and without the jammers.",
                                (const struct argp_child[]){{&settings_parser}, {0}}};
    Options options = {.depth_m = NAN, .range_m = NAN, .points = 100};
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    Scenario *scenario = scenario_open(options.words[SCENARIO], &options.settings, error);
    Map map = {scenario, .points = options.points};
    bool done = scenario && frame(&map, &options, error);
    char *folder = done ? default_folder(map.actor->name) : NULL;
    done = done && draw(&map, &options, options.out ?: folder, error);
    free(folder);
    free(map.cells);
    sounding_destroy(map.sounding);
    scenario_destroy(scenario);
    settings_release(&options.settings);
    return done;
}
