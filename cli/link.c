// seajam link
#include "cli/commands.h"
#include "cli/link/bellhop.h"
#include "cli/options.h"
#include "cli/scenarios.h"
#include "lib/core/file.h"
#include "lib/core/json.h"
#include "lib/report/ocean.h"
#include "lib/report/page.h"

enum { SCENARIO, FROM, TO, ARGUMENTS };
enum { JSON = 0x300, ENV, REPORT, MOST_PRINTED_PATHS = 20 };

typedef struct {
    const char *words[ARGUMENTS], *env, *report;
    Settings settings;
    double frequency_hz; // 0 for the default
    bool json;
} Options;

static const struct argp_option option_list[] = {
    {"frequency", 'f', "HZ", 0, "The frequency (default: the middle of the band, or of a modem's)"},
    {"json", JSON, NULL, 0, "Print the figures and every path as JSON"},
    {"env", ENV, "FILE", 0,
     "Also write Bellhop's input for this link, with a .bty if the bottom slopes"},
    {"report", REPORT, "DIR", 0,
     "Also draw the profile, the rays and the loss, as DIR/report.html"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state) {
    Options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->settings;
        return 0;
    case 'f':
        options->frequency_hz = option_quantity(state, "--frequency", value, UNIT_HZ, 1, 1e6);
        return 0;
    case JSON:
        options->json = true;
        return 0;
    case ENV:
        options->env = value;
        return 0;
    case REPORT:
        options->report = value;
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num >= ARGUMENTS)
            return ARGP_ERR_UNKNOWN;
        options->words[state->arg_num] = value;
        return 0;
    case ARGP_KEY_END:
        if (state->arg_num < ARGUMENTS)
            argp_error(state, "name a scenario and two of its actors");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int compare_numbers(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void print_paths(const json_t *paths) {
    size_t count = json_array_size(paths),
           shown = count < MOST_PRINTED_PATHS ? count : MOST_PRINTED_PATHS;
    double *losses_db = NEW_ARRAY(double, count);
    for (size_t i = 0; i < count; i++)
        losses_db[i] = number_at(json_array_get(paths, i), "loss_db");
    qsort(losses_db, count, sizeof *losses_db, compare_numbers);
    puts("\n  delay ms   loss dB    launch   arrival   bounces: surface  bottom");
    for (size_t i = 0; i < count; i++) {
        const json_t *path = json_array_get(paths, i);
        if (number_at(path, "loss_db") <= losses_db[shown - 1])
            printf("%10.3f %9.2f %8.2f° %8.2f° %18.0f %7.0f\n", 1000 * number_at(path, "delay_s"),
                   number_at(path, "loss_db"), number_at(path, "launch_deg"),
                   number_at(path, "arrival_deg"), number_at(path, "surface_bounces"),
                   number_at(path, "bottom_bounces"));
    }
    if (count > shown)
        printf("  ... and %zu fainter paths. Angles are positive downward.\n", count - shown);
    free(losses_db);
}

static void print_link(const Options *options, const Sea *sea, const json_t *link) {
    if (options->json) {
        json_write_indented(stdout, link);
        return;
    }
    printf("%s -> %s: %.0f m over the ground, from %g to %g m deep, at %g kHz.\n",
           options->words[FROM], options->words[TO], number_at(link, "range_m"),
           number_at(link, "from_depth_m"), number_at(link, "to_depth_m"),
           number_at(link, "frequency_hz") / 1000);
    if (number_at(link, "frequency_hz") < cut_off_hz(sea)) {
        printf("No link: the water traps no sound under its cut-off, of %.0f Hz.\n",
               cut_off_hz(sea));
        return;
    }
    printf("Loss %.2f dB with no fading, first delay %.3f ms, delay spread %.3f ms.\n",
           number_at(link, "loss_db"), 1000 * number_at(link, "first_delay_s"),
           1000 * number_at(link, "rms_spread_s"));
    if (json_is_true(json_object_get(link, "behind_land")))
        puts("Land stands between them, so no sound arrives.");
    else if (json_is_true(json_object_get(link, "in_shadow")))
        puts("No ray arrives, so the loss is held to 40 dB more than spherical spreading.");
    print_paths(json_object_get(link, "paths"));
}

static bool write_report(const Scenario *scenario, unsigned from, unsigned to, double frequency_hz,
                         const char *folder, Error *error) {
    json_t *data = json_pack("{so}", "ocean", ocean_picture_json(scenario, from, to, frequency_hz));
    bool written = page_write_new(folder, (const char *[]){"map.js", "link.js", "ocean.js", NULL},
                                  data, error);
    json_decref(data);
    return written;
}

static bool show(const Scenario *scenario, const Options *options, Error *error) {
    unsigned from, to;
    if (!find_named_ends(scenario, options->words[FROM], options->words[TO], &from, &to, error))
        return false;
    const ActorSpec *source = &scenario->actors.items[from];
    const Sea *sea = &scenario->sea;
    double hz = options->frequency_hz
                    ?: source->device->mode ? span_centre(source->device->mode->span)
                                            : sea->centre_hz;
    if ((options->env &&
         !bellhop_save(options->env, sea, source->at, scenario->actors.items[to].at, hz, error)) ||
        (options->report && !write_report(scenario, from, to, hz, options->report, error)))
        return false;
    json_t *link = ocean_link_json(scenario, from, to, hz);
    print_link(options, &scenario->sea, link);
    json_decref(link);
    return true;
}

bool command_link(int argc, char **argv, Error *error) {
    const struct argp parser = {
        option_list, parse_option, "SCENARIO A B",
        "Shows the paths that sound takes from actor A to actor B, where they start the run.",
        (const struct argp_child[]){{&settings_parser}, {0}}};
    Options options = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    Scenario *scenario = scenario_open(options.words[SCENARIO], &options.settings, error);
    bool done = scenario && show(scenario, &options, error);
    scenario_destroy(scenario);
    settings_release(&options.settings);
    return done;
}
