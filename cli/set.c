// seajam set
#include "cli/commands.h"
#include "lib/core/json.h"
#include "lib/transport/control.h"

#include <argp.h>
#include <errno.h>

typedef struct {
    const char *folder;
    json_t *settings;
} Options;

static void add_setting(struct argp_state *state, json_t *settings, char *text) {
    char *value = strchr(text, '=');
    if (!value) {
        argp_error(state, "`%s` is not KEY=VALUE", text);
        return;
    }
    *value++ = '\0';
    json_object_del(settings, text); // the last comes last, as it does in a script
    if (json_object_set_new(settings, text, json_string(value)) != 0)
        argp_error(state, "a setting is not UTF-8");
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
    Options *options = state->input;
    if (key == ARGP_KEY_ARG && !options->folder)
        options->folder = value;
    else if (key == ARGP_KEY_ARG)
        add_setting(state, options->settings, value);
    else if (key == ARGP_KEY_END && !json_object_size(options->settings))
        argp_error(state, "name the run's folder, and then one or more KEY=VALUE");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static bool print_reply(const json_t *reply, Error *error) {
    const char *refusal = text_at(reply, "error");
    if (refusal)
        return FAIL(error, STATUS_BAD_INPUT, "%s", refusal);
    const json_t *warnings = json_object_get(reply, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        fprintf(stderr, "%s: warning: %s\n", program_invocation_short_name,
                json_string_value(json_array_get(warnings, i)));
    if (json_is_false(json_object_get(reply, "slotted")))
        printf("It acts from %.10g s.\n", number_at(reply, "time_s"));
    else
        printf("It acts from slot %lld.\n", json_integer_value(json_object_get(reply, "slot")));
    return true;
}

bool command_set(int argc, char **argv, Error *error) {
    const struct argp parser = {
        NULL, parse_option, "FOLDER KEY=VALUE...",
        "Changes the real-time run whose results are in FOLDER, or under it. It takes the keys "
        "that a script may set, as in `seajam set runs jammers.intruder.strategy=sweep`. All of "
        "them act together, or none does, and they join the script in the run's scenario.yaml."};
    Options options = {.settings = json_object()};
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    ControlLine line;
    bool done = control_seek(options.folder, &line, error);
    if (done) {
        control_send(&line, "set",
                     json_incref(options.settings)); // a refusal may have come already
        json_t *reply = control_await(&line, error);
        done = reply && print_reply(reply, error);
        json_decref(reply);
        json_lines_close(&line.lines);
    }
    json_decref(options.settings);
    return done;
}
