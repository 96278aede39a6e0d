// seajam replay
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/replay/session.h"
#include "cli/scenarios.h"
#include "lib/core/interrupt.h"

#include <errno.h>

enum { SCENARIO, FROM, TO, IN, OUT, ARGUMENTS };
enum { FULL_SCALE = 0x300, CHANNEL, FLOAT };

static const double usual_full_scale_db = 160;

typedef struct {
    const char *words[ARGUMENTS];
    Settings settings;
    double full_scale_db; // NaN for the listener's
    unsigned channel;
    bool is_fine;
} Options;

static const struct argp_option option_list[] = {
    {"full-scale", FULL_SCALE, "DB", 0,
     "The level of the loudest tone that OUT can hold (default: B's `full_scale`, or 160 dB)"},
    {"float", FLOAT, NULL, 0, "Write more than 16 bits a sample, even if IN has no more"},
    {"channel", CHANNEL, "N", 0, "Play this channel of IN, counted from 0 (default 0)"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state) {
    Options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->settings;
        return 0;
    case FULL_SCALE:
        options->full_scale_db = option_quantity(state, "--full-scale", value, UNIT_DB, 0, 300);
        return 0;
    case FLOAT:
        options->is_fine = true;
        return 0;
    case CHANNEL:
        options->channel = option_whole_number(state, "--channel", value, 0, UINT16_MAX);
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num == ARGUMENTS)
            argp_error(state, "`%s` comes after OUT", value);
        options->words[state->arg_num] = value;
        return 0;
    case ARGP_KEY_END:
        if (!options->words[OUT])
            argp_error(state, "name a scenario, two of its actors, a recording and a new file");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static double full_scale_of(const ActorSpec *listener) {
    return listener->device->streams   ? actor_streaming(listener)->full_scale_db
           : listener->device->samples ? listener->sniffer.full_scale_db
                                       : usual_full_scale_db;
}

static bool find_ends(const Scenario *scenario, const Options *options, Session *session,
                      Error *error) {
    if (!find_named_ends(scenario, options->words[FROM], options->words[TO], &session->from,
                         &session->to, error))
        return false;
    const ActorSpec *from = &scenario->actors.items[session->from],
                    *to = &scenario->actors.items[session->to];
    if (from->device->sends == SENDS_NOTHING)
        return FAIL(error, STATUS_BAD_INPUT, "`%s` has no `level` to play at", from->name);
    session->full_scale_db =
        isnan(options->full_scale_db) ? full_scale_of(to) : options->full_scale_db;
    return true;
}

static void tell(const Options *options, const Session *session) {
    if (strcmp(options->words[OUT], "-") != 0)
        printf("%s: %.3f s of what %s hears. Full scale is a tone of %g dB re 1 µPa.\n",
               options->words[OUT], session->written_s, options->words[TO], session->full_scale_db);
    if (session->clipped_s)
        fprintf(stderr, "%s: warning: %.2g%% of the samples are clipped; raise --full-scale\n",
                program_invocation_short_name, 100 * session->clipped_s / session->written_s);
}

static bool replay(Scenario *scenario, const Options *options, Error *error) {
    Session session = {.name = options->words[IN]};
    if (!find_ends(scenario, options, &session, error))
        return false;
    session.reader = sound_open(session.name, options->channel, error);
    if (!session.reader) {
        error_prefix(error, "%s", session.name);
        return false;
    }
    SoundFormat format = sound_format(session.reader);
    format.is_fine |= options->is_fine;
    interrupt_catch();
    session.writer = sound_create(options->words[OUT], format, error);
    bool done = session.writer &&
                sound_finish(session.writer, session_play(&session, scenario, error), error);
    char *warning = sound_close(session.reader);
    interrupt_resume();
    if (warning)
        fprintf(stderr, "%s: warning: %s: %s\n", program_invocation_short_name, session.name,
                warning);
    free(warning);
    if (done)
        tell(options, &session);
    return done;
}

bool command_replay(int argc, char **argv, Error *error) {
    const struct argp parser = {
        option_list, parse_option, "SCENARIO A B IN OUT",
        "Plays the recording IN at actor A from slot 0, and writes what B hears to OUT, with the "
        "noise and all others' sound.\vA sine at IN's full scale leaves at A's `level`. OUT is a "
        "new .wav, .flac or .au, at IN's rate, and lasts until the last echo. Either may be `-`, "
        "for a pipe; the output is then AU.",
        (const struct argp_child[]){{&settings_parser}, {0}}};
    Options options = {.full_scale_db = NAN};
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    Scenario *scenario = scenario_open(options.words[SCENARIO], &options.settings, error);
    settings_release(&options.settings);
    bool done = scenario && replay(scenario, &options, error);
    scenario_destroy(scenario);
    return done;
}
