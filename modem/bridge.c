#include "modem/bridge.h"

#include "lib/transport/port.h"
#include "modem/modem.h"
#include "modem/transcript.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

// A modem allows a pause of 2 ms within a command, which a host on a busy computer cannot keep.
static const int64_t longest_pause_ns = 100 * MILLISECOND_NS;
static const int64_t poll_period_ns = 10 * MILLISECOND_NS;

typedef struct {
    const ModemModel *model;
    void *modem;
    Port *port;
    int64_t last_input_ns;
    Transcript transcript;
} Bridge;

static const char *chosen_port; // by --port

static error_t parse_option(int key, char *value, struct argp_state *state) {
    (void)state;
    if (key != 'p')
        return ARGP_ERR_UNKNOWN;
    chosen_port = value;
    return 0;
}

static const struct argp parser = {
    (const struct argp_option[]){
        {"port", 'p', "PORT", 0, "Serve the host here (default: the scenario's `port`)"}, {0}},
    parse_option};

static Port *open_port(const char *name, Error *error) {
    static const struct {
        const char *scheme;
        Port *(*open)(const char *rest, Error *error);
    } kinds[] = {{"pty:", pty_open}, {"tcp://", tcp_open}};
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (strncmp(name, kinds[i].scheme, strlen(kinds[i].scheme)) == 0)
            return kinds[i].open(name + strlen(kinds[i].scheme), error);
    return serial_open(name, error);
}

static bool open_bridge(Actor *actor, const Wake *wake, void **host, Error *error) {
    (void)wake;
    const ModemSetup *setup = actor->setup->modem;
    Port *port = open_port(chosen_port ?: setup->port, error);
    if (!port)
        return false;
    signal(SIGPIPE, SIG_IGN);
    fprintf(stderr, "Modem %s, address %03u, is on %s\n", actor->setup->name, setup->address,
            chosen_port ?: setup->port);
    const Modem *modem = actor->state;
    *host = duplicate(&(Bridge){modem->model, modem->state, port}, sizeof(Bridge));
    return true;
}

static void take_input(Bridge *bridge) {
    uint8_t bytes[4096];
    ssize_t size = bridge->port->read(bridge->port, bytes, sizeof bytes);
    int64_t now_ns = wall_clock_ns();
    if (size == PORT_HUNG_UP) {
        bridge->model->hang_up(bridge->modem);
    } else if (size > 0) {
        transcript_add(&bridge->transcript, true, bytes, size);
        bridge->model->input(bridge->modem, bytes, size);
        bridge->last_input_ns = now_ns;
    } else if (now_ns >= bridge->last_input_ns + longest_pause_ns) {
        bridge->model->pause(bridge->modem);
    }
}

// With nobody on the line, output is lost.
static void give_output(Bridge *bridge) {
    HostLines *output = bridge->model->output(bridge->modem);
    size_t gone = output->count;
    if (gone && bridge->port->line >= 0) {
        ssize_t written = write(bridge->port->line, output->items, output->count);
        if (written >= 0 || errno == EAGAIN)
            gone = later(0, written);
    }
    transcript_add(&bridge->transcript, false, output->items, gone);
    DROP_FIRST(*output, gone);
}

static bool serve(void *host, HostWait *wait, Error *error) {
    (void)error;
    Bridge *bridge = host;
    take_input(bridge);
    give_output(bridge);
    wait->dialogue = transcript_take(&bridge->transcript);
    wait->descriptor = bridge->port->awaited;
    wait->knock = bridge->model->wants_waking(bridge->modem);
    wait->until_ns = wall_clock_ns() + poll_period_ns;
    return true;
}

static void close_bridge(void *host) {
    Bridge *bridge = host;
    bridge->port->close(bridge->port);
    transcript_release(&bridge->transcript);
    free(bridge);
}

const Host modem_bridge = {open_bridge, serve, close_bridge, &parser};
