// seajam locate
#include "cli/locate/locate.h"

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/scenarios.h"
#include "lib/core/json.h"
#include "lib/report/page.h"
#include "lib/scenario/track.h"

enum { FROM = 0x300, FOR, BAND, TIMING, JSON, REPORT };

typedef struct {
    const char *scenario, *report;
    Settings settings;
    Inquiry inquiry;
    bool json;
} Options;

static const struct argp_option option_list[] = {
    {"from", FROM, "TIME", 0, "Where in the recordings to begin (default 0)"},
    {"for", FOR, "TIME", 0, "How much of them to use, up to 2 min (default 20 s)"},
    {"band", BAND, "LOW:HIGH", 0, "Listen only here, in Hz or kHz (default: all, up to 48 kHz)"},
    {"timing", TIMING, "TIME", 0, "The likely error in each recording's clock (default 3 ms)"},
    {"json", JSON, NULL, 0, "Print the position and its region as JSON"},
    {"report", REPORT, "DIR", 0, "Also draw the map, as DIR/report.html"},
    {0},
};

// NAME=FILE. The channels of one file go to the names that are given it, in order.
static void add_hydrophone(struct argp_state *state, Hydrophones *hydrophones, char *word) {
    char *path = strchr(word, '=');
    if (!path || path == word || !path[1]) {
        argp_error(state, "give each recording as NAME=FILE, not `%s`", word);
        return;
    }
    *path++ = '\0';
    unsigned channel = 0;
    EACH (other, *hydrophones) {
        if (strcmp(other->name, word) == 0)
            argp_error(state, "`%s` is given two recordings", word);
        channel += strcmp(other->path, path) == 0;
    }
    *APPEND(*hydrophones) = (Hydrophone){word, path, channel};
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
    Options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->settings;
        return 0;
    case FROM:
        options->inquiry.excerpt.from_s =
            option_quantity(state, "--from", value, UNIT_SECOND, 0, 1e7);
        return 0;
    case FOR:
        options->inquiry.excerpt.length_s =
            option_quantity(state, "--for", value, UNIT_SECOND, 1, 120);
        return 0;
    case BAND:
        options->inquiry.band = option_band(state, value);
        return 0;
    case TIMING:
        options->inquiry.timing_s =
            option_quantity(state, "--timing", value, UNIT_SECOND, 1e-4, 0.02);
        return 0;
    case JSON:
        options->json = true;
        return 0;
    case REPORT:
        options->report = value;
        return 0;
    default:
        if (key != ARGP_KEY_ARG || !state->arg_num)
            return parse_scenario_argument(key, value, state, &options->scenario);
        add_hydrophone(state, &options->inquiry.hydrophones, value);
        return 0;
    }
}

// ---- The hydrophones ----

// It must keep one place through the excerpt, which need not be where it began.
static bool place(Hydrophone *hydrophone, const Scenario *scenario, const Track *tracks,
                  Excerpt excerpt, Error *error) {
    int actor = scenario_find(scenario, hydrophone->name);
    if (actor < 0 || strcmp(scenario->actors.items[actor].name, hydrophone->name) != 0)
        return FAIL(error, STATUS_BAD_INPUT, "the scenario has no actor `%s`", hydrophone->name);
    const Track *track = &tracks[actor];
    hydrophone->at = track_position(track, excerpt.from_s);
    bool moves = track->roams || actor_steers(&scenario->actors.items[actor]);
    EACH (leg, *track)
        moves |=
            leg >= track_leg(track, excerpt.from_s) &&
            leg->start_s < excerpt.from_s + excerpt.length_s &&
            (leg_is_moving(leg) || leg->slack_m > 0 || distance_m(leg->from, hydrophone->at) > 0);
    return !moves || FAIL(error, STATUS_BAD_INPUT,
                          "`%s` moves, and a hydrophone must keep its place", hydrophone->name);
}

static bool get_sound(Inquiry *inquiry, Scenario *scenario, Error *error) {
    Hydrophones *all = &inquiry->hydrophones;
    bool is_run = !all->count;
    EACH (actor, scenario->actors)
        if (is_run && actor->role == ROLE__SNIFFER)
            *APPEND(*all) = (Hydrophone){actor->name};
    if (all->count < FEWEST_HYDROPHONES || all->count > HYDROPHONE_LIMIT)
        return FAIL(error, STATUS_BAD_INPUT,
                    "it takes %d to %d recordings as NAME=FILE, or as many sniffers in the "
                    "scenario, not %zu",
                    FEWEST_HYDROPHONES, HYDROPHONE_LIMIT, all->count);
    Track *tracks = tracks_create(scenario, scenario->timing.slot_ns);
    bool done = true;
    EACH (hydrophone, *all)
        done = done && place(hydrophone, scenario, tracks, inquiry->excerpt, error) &&
               (is_run || listen_to_file(hydrophone, inquiry->excerpt, error));
    tracks_destroy(tracks, scenario->actors.count);
    return done && (!is_run || listen_to_run(*all, scenario, inquiry->excerpt, error));
}

// Narrows the excerpt and the band to what every recording holds.
static bool fit_recordings(Inquiry *inquiry, Error *error) {
    EACH (hydrophone, inquiry->hydrophones) {
        double length_s = (double)hydrophone->samples.count / hydrophone->rate_hz;
        inquiry->excerpt.length_s = fmin(inquiry->excerpt.length_s, length_s);
        inquiry->band = span_common(inquiry->band, (Span){0, hydrophone->rate_hz / 2});
        if (length_s < 1)
            return FAIL(error, STATUS_BAD_INPUT, "%s: it has under a second of sound from %g s on",
                        hydrophone->path ?: hydrophone->name, inquiry->excerpt.from_s);
        if (span_width(inquiry->band) < LEAST_BAND_HZ)
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s: it holds under 10 Hz of the band; it reaches %g Hz",
                        hydrophone->path ?: hydrophone->name, hydrophone->rate_hz / 2);
    }
    return true;
}

// ---- The output ----

static double tenths(double value) {
    return round(10 * value) / 10;
}

static json_t *position_json(Position at) {
    return json_pack("[fff]", tenths(at.x_m), tenths(at.y_m), tenths(at.depth_m));
}

static json_t *source_json(const Inquiry *inquiry, const Source *source) {
    const Fix *fix = &source->fix;
    json_t *hydrophones = json_array();
    for (size_t i = 0; i < inquiry->hydrophones.count; i++) {
        const Hydrophone *each = &inquiry->hydrophones.items[i];
        json_array_append_new(
            hydrophones,
            json_pack("{ss so sb so*}", "name", each->name, "at", position_json(each->at), "hears",
                      source->hears[i], "residual_s",
                      source->hears[i] ? json_real(round(1e5 * fix->residuals_s[i]) / 1e5) : NULL));
    }
    return json_pack(
        "{so sf sf s{sf sf sf} ss* sf sf sf sf so}", "at", position_json(fix->at), "error_m",
        tenths(fix->error_m), "depth_error_m", tenths(fix->depth_error_m), "region", "major_m",
        tenths(fix->major_m), "minor_m", tenths(fix->minor_m), "bearing_deg",
        round(fix->bearing_deg), "actor", source->friend ? source->friend->name : NULL, "low_hz",
        source->band.low_hz, "high_hz", source->band.high_hz, "from_s", inquiry->excerpt.from_s,
        "to_s", inquiry->excerpt.from_s + inquiry->excerpt.length_s, "hydrophones", hydrophones);
}

static void print_source(const Inquiry *inquiry, const Source *source) {
    const Fix *fix = &source->fix;
    printf("The source is at x = %.0f m, y = %.0f m, within %.0f m nine times in ten, and %.0f ± "
           "%.0f m deep.\n",
           fix->at.x_m, fix->at.y_m, ceil(fix->error_m), fix->at.depth_m, ceil(fix->depth_error_m));
    printf("Its 90%% region is an ellipse of %.0f by %.0f m, whose long axis bears %.0f°.\n",
           ceil(2 * fix->major_m), ceil(2 * fix->minor_m), fix->bearing_deg);
    printf("It is clearest from %g to %g kHz. The arrival times fit to %.1f ms.\n",
           source->band.low_hz / 1000, source->band.high_hz / 1000, 1000 * fix->misfit_s);
    if (source->friend)
        printf("That is where `%s` is, and no other source was found.\n", source->friend->name);
    for (size_t i = 0; i < inquiry->hydrophones.count; i++)
        if (!source->hears[i])
            printf("`%s` does not hear it, and was left out.\n",
                   inquiry->hydrophones.items[i].name);
}

static bool tell(const Options *options, const Source *source, Error *error) {
    json_t *json = source_json(&options->inquiry, source);
    bool is_told =
        !options->report ||
        page_write_new(options->report, (const char *[]){"map.js", "locate.js", NULL}, json, error);
    if (is_told && options->json) {
        json_write_indented(stdout, json);
    } else if (is_told) {
        print_source(&options->inquiry, source);
    }
    json_decref(json);
    return is_told;
}

bool command_locate(int argc, char **argv, Error *error) {
    const struct argp parser = {
        option_list, parse_option, "SCENARIO [NAME=FILE...]",
        "Finds where a sound comes from, by when it reaches four or more hydrophones.\vEach FILE "
        "was recorded at the scenario's actor NAME, and all began together. With no files, the "
        "scenario is played, and its sniffers listen. The exit status is 1 if no position can be "
        "given.",
        (const struct argp_child[]){{&settings_parser}, {0}}};
    Options options = {.inquiry = {.excerpt = {0, 20}, .band = {0, 48000}, .timing_s = 3e-3}};
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    Scenario *scenario = scenario_open(options.scenario, &options.settings, error);
    Source source = {0};
    bool done =
        scenario &&
        (!options.report ||
         output_is_clear(options.report, (const char *[]){"report.html", NULL}, error)) &&
        get_sound(&options.inquiry, scenario, error) && fit_recordings(&options.inquiry, error) &&
        locate(&options.inquiry, scenario, &source, error) && tell(&options, &source, error);
    EACH (hydrophone, options.inquiry.hydrophones)
        free(hydrophone->samples.items);
    free(options.inquiry.hydrophones.items);
    scenario_destroy(scenario);
    settings_release(&options.settings);
    return done;
}
