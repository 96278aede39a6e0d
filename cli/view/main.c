// seajam-view: serves the live page. It is a process apart, which watches the run as any caller of
// its control socket may, so that nothing a browser does can reach the emulator.
#include "cli/view/http.h"
#include "lib/core/interrupt.h"
#include "lib/core/json.h"

#include <argp.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

typedef struct {
    const char *folder, *address;
    bool launched;
} Options;

enum { LAUNCHED = 256 };

static const struct argp_option option_list[] = {
    {"listen", 'l', "ADDRESS:PORT", 0,
     "Listen here; either part may be left out (default: loopback, on a free port)"},
    {"launched", LAUNCHED, NULL, 0,
     "For launchers: wait for the run to begin, and end with standard input"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state) {
    Options *options = state->input;
    if (key == 'l')
        options->address = value;
    else if (key == LAUNCHED)
        options->launched = true;
    else if (key == ARGP_KEY_ARG && !options->folder)
        options->folder = value;
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name the folder of a real-time run");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

// While a launched run has yet to begin, another that lies under its folder must not be taken for
// it.
static bool watch(const Options *options, ControlLine *run, Error *error) {
    if (!(options->launched ? control_dial : control_seek)(options->folder, run, error))
        return false;
    control_send(run, "watch", json_true()); // if the run has gone, the next read will tell
    return true;
}

// Passes on all that has come. False once the run has gone, or has refused.
static bool relay(JsonLines *run, HttpServer *server, Error *error) {
    bool goes_on = json_lines_receive(run);
    for (json_t *update; json_lines_next(run, &update); json_decref(update)) {
        const char *refusal = text_at(update, "error");
        if (refusal)
            goes_on = FAIL(error, STATUS_BAD_INPUT, "%s", refusal);
        else if (update)
            http_publish(server, update);
    }
    return goes_on;
}

static void serve(const Options *options, ControlLine *run, HttpServer *server, Error *error) {
    for (;;) {
        struct pollfd sources[] = {{run->lines.socket, POLLIN},
                                   {options->launched ? STDIN_FILENO : -1, POLLIN},
                                   {http_descriptor(server), POLLIN}};
        poll(sources, COUNT(sources), interrupt_signal() ? 0 : http_patience_ms(server));
        // The run's last words come before any cause to leave.
        if (sources[0].revents ? !relay(&run->lines, server, error)
                               : sources[1].revents || interrupt_signal())
            return;
        if (run->lines.socket < 0)
            watch(options, run, &(Error){0});
        http_serve(server);
    }
}

int main(int argc, char **argv) {
    static const struct argp parser = {
        option_list, parse_option, "FOLDER",
        "Serves a live page for a real-time run. FOLDER holds the run's results, or has them under "
        "it. Whoever has the printed URL can watch and steer the run. It ends when the run does."};
    Options options = {.address = "127.0.0.1"};
    argp_err_exit_status = STATUS_BAD_INPUT;
    argp_program_version = "seajam " SEAJAM_VERSION;
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    interrupt_catch();
    signal(SIGPIPE, SIG_IGN); // a browser may go at any time

    Error error = {0};
    ControlLine run = {{-1}};
    Access access = {0};
    bool ready = (options.launched || watch(&options, &run, &error)) &&
                 access_open(&access, options.address, &error);
    HttpServer *server =
        ready ? http_start(&access, options.launched ? options.folder : run.folder, &error) : NULL;
    if (server) {
        char *url = access_url(&access);
        printf("The live page is at %s\n", url);
        fflush(stdout);
        free(url);
        serve(&options, &run, server, &error);
        http_stop(server);
    }
    json_lines_close(&run.lines);
    if (!server && options.launched)
        printf("!%s\n", error.text);
    else if (error.status)
        error_report(&error);
    return error.status;
}
