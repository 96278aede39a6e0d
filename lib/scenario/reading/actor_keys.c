// The keys of each role. Those of its policies, strategies or models are in their own files.
#include "lib/scenario/reading/reading.h"

#include "lib/phy/frame.h"
#include "lib/transport/port.h"

#include <ctype.h>
#include <strings.h>

static bool read_width(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    return quantity_read_whole(value, UNIT_NONE, 1, reader->channels, target, reader->error);
}

static bool read_channel_or_each(Reader *reader, const Field *field, Tree *value, void *target) {
    *(int64_t *)target = EACH_CHANNEL;
    return (value->kind == TREE_TEXT && strcasecmp(value->text, "each") == 0) ||
           read_channel(reader, field, value, target);
}

static bool is_port_number(const char *text) {
    char *end;
    long port = strtol(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && port >= 1 && port <= 65535;
}

static bool is_host_and_port(const char *text) {
    const char *colon = strrchr(text, ':');
    return colon && colon > text && !strchr(text, '/') && is_port_number(colon + 1);
}

// It gives HOST:PORT, with loopback as the host unless one is named.
static bool read_udp_address(Reader *reader, const Field *field, Tree *value, void *target) {
    const char **address = target;
    if (!read_text(reader, field, value, address))
        return false;
    if (is_port_number(*address))
        *address = arena_format(reader->memory, "127.0.0.1:%s", *address);
    return is_host_and_port(*address) ||
           BLAME(value, reader->error, "`%.60s` is not PORT or HOST:PORT", *address);
}

static bool read_modem_port(Reader *reader, const Field *field, Tree *value, void *target) {
    if (!read_text(reader, field, value, target))
        return false;
    const char *port = value->text, *address = after_scheme(port, TCP_SCHEME);
    const char *path = after_scheme(port, PTY_SCHEME) ?: after_scheme(port, PIPE_SCHEME);
    return *port == '/' || (path && *path) || (address && is_host_and_port(address)) ||
           BLAME(value, reader->error,
                 "`%.60s` is not pty:PATH, pipe:PATH, tcp://HOST:PORT or a serial device's "
                 "absolute path",
                 port);
}

static bool read_levels(Reader *reader, const Field *field, Tree *value, void *target) {
    return read_numbers(reader, field, value, target) &&
           (((Numbers *)target)->count <= LEVEL_COUNT_LIMIT ||
            BLAME(value, reader->error, "more than the limit of %d levels", LEVEL_COUNT_LIMIT));
}

#define AT(member) MEMBER(ActorSpec, member)
#define LEVEL(fallback)                                                                            \
    {                                                                                              \
        "level", read_number, AT(level_db), fallback, UNIT_SOURCE_LEVEL, 0, LEVEL_LIMIT_DB,        \
            .scriptable = true                                                                     \
    }

static const Field common_fields[] = {
    {"at", read_place, AT(at), .scriptable = true},
    {"waypoints", read_route, AT(waypoints), .scriptable = true},
    {"speed", read_number, AT(speed_mps), NULL, UNIT_METRE_PER_SECOND, 0, 1000, .scriptable = true},
    {"active", read_flag, AT(active), .scriptable = true},
    {"external", read_flag, AT(external)},
    {"class", read_text, AT(class_name)},
    {"options", read_own_options, AT(own_options)},
    {"area", read_area, AT(area)},
    {"position_in", read_udp_address, AT(position_in)},
    // take_motion() reads these.
    {"motion"},
    {"track"},
    {0},
};

static const Field draw_fields[] = {
    {"transmit", read_number, MEMBER(Draw, transmit_w), NULL, UNIT_WATT, 1e-9, 1e9},
    {"listen", read_number, MEMBER(Draw, listen_w), NULL, UNIT_WATT, 0, 1e9},
    {"sleep", read_number, MEMBER(Draw, sleep_w), NULL, UNIT_WATT, 0, 1e9},
    {0},
};

static const Field powered_fields[] = {
    {"battery", read_number, AT(battery_j), NULL, UNIT_JOULE, 1e-9, 1e15},
    {"propulsion", read_number, AT(propulsion_w), NULL, UNIT_WATT, 0, 1e9},
    {"draw", read_section, AT(draw), .fields = draw_fields},
    {"errors", read_errors, AT(errors_file)},
    {.continued = common_fields},
};

static const Field primary_fields[] = {
    LEVEL("170 dB"),
    {"channel", read_channel_or_each, AT(primary.channel), "each"},
    {"busy_to_idle", read_per_channel, AT(primary.busy_to_idle), "0.2", UNIT_SHARE, 0, 1,
     .scriptable = true},
    {"idle_to_busy", read_per_channel, AT(primary.idle_to_busy), "0.1", UNIT_SHARE, 0, 1,
     .scriptable = true},
    {.continued = common_fields},
};

// It takes 1/2 as well as 0.5.
static bool read_code_rate(Reader *reader, const Field *field, Tree *value, void *target) {
    char *slash = NULL, *end = NULL;
    double over = value->text ? strtod(value->text, &slash) : 0;
    if (!slash || *slash != '/')
        return read_number(reader, field, value, target);
    double rate = *(double *)target = over / strtod(slash + 1, &end);
    return (!*end && rate >= field->least && rate <= field->most) ||
           BLAME(value, reader->error, "needs a fraction from 1/100 to 1, such as 1/2");
}

static const Field code_fields[] = {
    {"rate", read_code_rate, MEMBER(NodeSpec, code_rate), "1", UNIT_SHARE, 0.01, 1},
    {"gain", read_number, MEMBER(NodeSpec, coding_gain_db), "0 dB", UNIT_DB, 0, 12},
    {0},
};

static const Field node_fields[] = {
    LEVEL("170 dB"),
    {"modem", read_node_modem, AT(node.modem)},
    {"on_modem", read_text, AT(node.on_modem)},
    {"send_to", read_text, AT(node.send_to)},
    {"via", read_text, AT(node.via)},
    {"count", read_count, AT(node.count), NULL, UNIT_NONE, 1, ACTOR_LIMIT},
    {"traffic", read_traffic, AT(node.traffic)},
    {"levels", read_levels, AT(node.levels_db), NULL, UNIT_SOURCE_LEVEL, 1, LEVEL_LIMIT_DB},
    {"receiver", read_choice, AT(node.receiver), CHOICES("", "all", "one")},
    {"policy", read_kind, AT(kind), "mab-aca"},
    {"payload", read_whole, AT(node.payload_bytes), "64 B", UNIT_BYTE, 1, PAYLOAD_LIMIT_BYTES},
    {"code", read_section, AT(node), .fields = code_fields},
    {"preamble", read_duration, AT(node.preamble_ns), NULL, UNIT_SECOND, 0, 10},
    {"adapt", read_flag, AT(node.adapts)},
    {"modulation", read_choice, AT(node.modulation), "qpsk", CHOICES("qpsk", "bpsk")},
    {"bit_rate", read_number, AT(node.bit_rate), NULL, UNIT_BIT_PER_SECOND, 1, 1e6},
    {"sensing", read_section, AT(sensing), .fields = sensing_fields},
    {"udp_in", read_udp_address, AT(node.udp_in)},
    {"udp_out", read_udp_address, AT(node.udp_out)},
    {"tun", read_text, AT(node.tun)},
    {.continued = powered_fields},
};

static const Field jammer_fields[] = {
    LEVEL("170 dB"),
    {"strategy", read_kind, AT(kind), "random", .scriptable = true},
    {"waveform", read_choice, AT(jammer.waveform), "tone",
     CHOICES([WAVEFORM__QPSK] = "", "", [WAVEFORM__TONE] = "tone", "noise", "chirp"),
     .scriptable = true},
    {"recording", read_jammer_recording, AT(jammer.recording)},
    {"target", read_text, AT(jammer.target)},
    {"count", read_count, AT(jammer.count), "1", UNIT_NONE, 0, ACTOR_LIMIT},
    {"width", read_width, AT(jammer.width), "1", .scriptable = true},
    {"continuous", read_flag, AT(jammer.continuous), .scriptable = true},
    {"duty_cycle", read_number, AT(jammer.duty_cycle), "1", UNIT_SHARE, 0, 1, .scriptable = true},
    {"energy", read_number, AT(jammer.energy_j), NULL, UNIT_JOULE, 1e-9, 1e15},
    {"battery", read_number, AT(battery_j), NULL, UNIT_JOULE, 1e-9, 1e15},
    {"reaction", read_duration, AT(jammer.reaction_ns), "50 ms", UNIT_SECOND, 0, 100,
     .scriptable = true},
    {"burst", read_duration, AT(jammer.burst_ns), NULL, UNIT_SECOND, 1e-4, 100, .scriptable = true},
    {"half_duplex", read_flag, AT(jammer.half_duplex)},
    {"sensing", read_section, AT(sensing), .fields = sensing_fields},
    {.continued = common_fields},
};

static const Field sniffer_fields[] = {
    {"keep", read_number, AT(sniffer.keep), "1", UNIT_SHARE, 0.1, 1},
    {"full_scale", read_number, AT(sniffer.full_scale_db), "165 dB", UNIT_DB, 0, 300},
    {"dynamic_range", read_number, AT(sniffer.dynamic_range_db), "96 dB", UNIT_DB, 6, 300},
    {"model", read_text, AT(sniffer.model), "default"},
    {"reports_to", read_names, AT(sniffer.reports_to)},
    {"save", read_flag, AT(sniffer.save)},
    {.continued = common_fields},
};

static const Field modem_fields[] = {
    LEVEL(NULL),
    {"model", read_kind, AT(kind), "nm3"},
    {"address", read_whole, AT(modem.address), NULL, UNIT_NONE, 0, 255},
    {"port", read_modem_port, AT(modem.port)},
    {.continued = powered_fields},
};

const Field *actor_fields(Role role) {
    static const Field *const tables[] = {primary_fields, node_fields, jammer_fields,
                                          sniffer_fields, modem_fields};
    return tables[role];
}
