// The keys of each role, and how an entry becomes one actor or several.
#include "lib/scenario/reading.h"

#include "lib/phy/frame.h"
#include "lib/scenario/own_keys.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool read_channel(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    return quantity_read_whole(value, UNIT_NONE, 0, reader->scenario->band.channels - 1, target,
                               reader->error);
}

static bool read_width(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    return quantity_read_whole(value, UNIT_NONE, 1, reader->scenario->band.channels, target,
                               reader->error);
}

static bool read_channel_or_each(Reader *reader, const Field *field, Tree *value, void *target) {
    *(int64_t *)target = EACH_CHANNEL;
    return (value->kind == TREE_TEXT && strcasecmp(value->text, "each") == 0) ||
           read_channel(reader, field, value, target);
}

static bool read_channel_or_null(Reader *reader, const Field *field, Tree *value, void *target) {
    *(int64_t *)target = UNSET;
    return value->kind == TREE_NULL || read_channel(reader, field, value, target);
}

static bool read_channels(Reader *reader, const Field *field, Tree *value, void *target) {
    int64_t channel;
    if (value->kind == TREE_TEXT && !read_channel(reader, field, value, &channel))
        return false;
    EACH_CHILD (item, value)
        if (!read_channel(reader, field, item, &channel))
            return false;
    return read_numbers(reader, field, value, target);
}

static bool read_listed(Reader *reader, Tree *value, const Names *known, const char **target) {
    if (!read_text(reader, NULL, value, target))
        return false;
    char *name = arena_format(&reader->scenario->memory, "%s", *target);
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    *target = value->text = name;
    if (!known)
        return true;
    EACH (candidate, *known)
        if (strcmp(*candidate, name) == 0)
            return true;
    blame_unknown(reader, value, "choice", name, *known);
    return false;
}

static bool read_policy(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    const Catalogue *catalogue = reader->catalogue;
    return read_listed(reader, value, catalogue ? &catalogue->policies : NULL, target);
}

static bool read_strategy(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    const Catalogue *catalogue = reader->catalogue;
    return read_listed(reader, value, catalogue ? &catalogue->strategies : NULL, target);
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
        *address = arena_format(&reader->scenario->memory, "127.0.0.1:%s", *address);
    return is_host_and_port(*address) ||
           BLAME(value, reader->error, "`%.60s` is not PORT or HOST:PORT", *address);
}

static bool read_modem_port(Reader *reader, const Field *field, Tree *value, void *target) {
    if (!read_text(reader, field, value, target))
        return false;
    const char *port = value->text;
    return *port == '/' || (strncmp(port, "pty:", 4) == 0 && port[4]) ||
           (strncmp(port, "tcp://", 6) == 0 && is_host_and_port(port + 6)) ||
           BLAME(value, reader->error,
                 "`%.60s` is not pty:PATH, tcp://HOST:PORT or a serial device's absolute path",
                 port);
}

static const char *unless_it_travels(const void *actor) {
    const ActorSpec *spec = actor;
    return spec->waypoints.count && spec->speed_mps > 0
               ? NULL
               : "to move, an actor needs `waypoints` and a `speed` above 0";
}

static const char *unless_it_sends(const void *actor) {
    return ((const ActorSpec *)actor)->node.send_to
               ? NULL
               : "a node with no `send_to` only receives and acknowledges";
}

// A policy that has a `channel` listens on no other.
static const char *unless_it_sends_or_tunes(const void *actor) {
    return behaviour_has_key(actor, "channel") ? NULL : unless_it_sends(actor);
}

static const char *as_for_captures(const void *actor) {
    (void)actor;
    return "`save` changes no metric";
}

#define AT(member) MEMBER(ActorSpec, member)
#define CHOICES(...)                                                                               \
    .choices = (const char *const[]) {                                                             \
        __VA_ARGS__, NULL                                                                          \
    }
#define LEVEL(fallback)                                                                            \
    {                                                                                              \
        "level", read_number, AT(level_db), fallback, UNIT_SOURCE_LEVEL, 0, LEVEL_LIMIT_DB,        \
            .scriptable = true                                                                     \
    }

static const Field common_fields[] = {
    {"at", read_position, AT(at), .required = true, .scriptable = true},
    {"waypoints", read_route, AT(waypoints), .why_unused = unless_it_travels, .scriptable = true},
    {"speed", read_number, AT(speed_mps), NULL, UNIT_METRE_PER_SECOND, 0, 1000,
     .why_unused = unless_it_travels, .scriptable = true},
    {"active", read_flag, AT(active), .scriptable = true},
    {"external", read_flag, AT(external)},
    {0},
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

static const Field mab_aca_fields[] = {
    {"reward", read_choice, AT(node.mab_aca.reward), "both", CHOICES("both", "ack", "hmm")},
    {"gains", read_choice, AT(node.mab_aca.gains), "capacity", CHOICES("capacity", "equal")},
    {"training", read_whole, AT(node.mab_aca.training), "200", UNIT_NONE, 0, 1e5},
    {0},
};

static const Field node_fields[] = {
    LEVEL("170 dB"),
    {"send_to", read_text, AT(node.send_to)},
    {"policy", read_policy, AT(node.policy), "mab-aca", .why_unused = unless_it_sends_or_tunes},
    {"mab_aca", read_section, {0}, "{}", .fields = mab_aca_fields, .why_unused = unless_it_sends},
    {"channel", read_channel, AT(node.channel), "0"},
    {"load", read_number, AT(node.load), "0.5", UNIT_SHARE, 0, 1, .why_unused = unless_it_sends},
    {"payload", read_whole, AT(node.payload_bytes), "64 B", UNIT_BYTE, 1, PAYLOAD_LIMIT_BYTES,
     .why_unused = unless_it_sends},
    {"modulation", read_choice, AT(node.modulation), "qpsk", CHOICES("qpsk", "bpsk"),
     .why_unused = unless_it_sends},
    {"bit_rate", read_number, AT(node.bit_rate), NULL, UNIT_BIT_PER_SECOND, 1, 1e6,
     .why_unused = unless_it_sends},
    {"sensing", read_section, AT(sensing), .fields = sensing_fields, .why_unused = unless_it_sends},
    {"udp_in", read_udp_address, AT(node.udp_in)},
    {"udp_out", read_udp_address, AT(node.udp_out)},
    {.continued = common_fields},
};

static const Field jammer_fields[] = {
    LEVEL("170 dB"),
    {"strategy", read_strategy, AT(jammer.strategy), "random", .scriptable = true},
    {"waveform", read_choice, AT(jammer.waveform), "tone",
     CHOICES([WAVEFORM__QPSK] = "", "", [WAVEFORM__TONE] = "tone", "noise", "chirp"),
     .scriptable = true},
    {"count", read_whole, AT(jammer.count), "1", UNIT_NONE, 0, ACTOR_LIMIT},
    {"channel", read_channel_or_null, AT(jammer.channel), .scriptable = true},
    {"channels", read_channels, AT(jammer.channels), .most = CHANNEL_LIMIT, .scriptable = true},
    {"width", read_width, AT(jammer.width), "1", .scriptable = true},
    {"continuous", read_flag, AT(jammer.continuous), .scriptable = true},
    {"dwell", read_whole, AT(jammer.dwell), "1", UNIT_NONE, 1, SLOT_LIMIT, .scriptable = true},
    {"duty_cycle", read_number, AT(jammer.duty_cycle), "1", UNIT_SHARE, 0, 1, .scriptable = true},
    {"energy", read_number, AT(jammer.energy_j), NULL, UNIT_JOULE, 1e-9, 1e15},
    {"replay", read_flag, AT(jammer.replay), .scriptable = true},
    {"sensing", read_section, AT(sensing), .fields = sensing_fields},
    {.continued = common_fields},
};

static const Field sniffer_fields[] = {
    {"keep", read_number, AT(sniffer.keep), "1", UNIT_SHARE, 0.1, 1},
    {"model", read_text, AT(sniffer.model), "default"},
    {"reports_to", read_names, AT(sniffer.reports_to)},
    {"save", read_flag, AT(sniffer.save), .why_unused = as_for_captures},
    {.continued = common_fields},
};

static const Field modem_fields[] = {
    LEVEL("168 dB"),
    {"model", read_choice, AT(modem.model), "nm3", CHOICES("nm3")},
    {"address", read_whole, AT(modem.address), NULL, UNIT_NONE, 0, 255},
    {"port", read_modem_port, AT(modem.port)},
    {.continued = common_fields},
};

const Field *actor_fields(Role role) {
    static const Field *const tables[] = {primary_fields, node_fields, jammer_fields,
                                          sniffer_fields, modem_fields};
    return tables[role];
}

// Names become file names, service names and the steps of dotted paths.
static bool check_name(Reader *reader, const Tree *entry) {
    const char *name = entry->key;
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    if (name[length] || length > NAME_LIMIT || !isalnum((unsigned char)*name))
        return BLAME(entry, reader->error,
                     "a name has up to %d ASCII letters, digits, `-` and `_`, and begins with a "
                     "letter or a digit",
                     NAME_LIMIT);
    return strcasecmp(name, "all") != 0 ||
           BLAME(entry, reader->error, "`all` is kept for `send_to: all`");
}

static ActorSpec blank_spec(const Scenario *scenario, Role role, Tree *entry) {
    ActorSpec spec = {.name = entry->key,
                      .entry = entry->key,
                      .source = entry,
                      .role = role,
                      .speed_mps = 1.5,
                      .active = true,
                      .sensing = scenario->sensing};
    if (role == ROLE__JAMMER) {
        spec.sensing.model = SENSING_PERFECT;
        spec.jammer.channel = UNSET;
        // Error rates of its own would mean nothing under `perfect`.
        if (tree_get(entry, "sensing") && tree_get(entry, "sensing")->count)
            spec.sensing.model = SENSING_FIXED;
    } else if (role == ROLE__MODEM) {
        spec.modem.address = UNSET;
    }
    return spec;
}

// An option that names a new actor and gives it no position has most likely misspelt an old one.
static bool check_spelling(Reader *reader, const Tree *entry) {
    if (entry->line || tree_get(entry, "at"))
        return true;
    Names others = {ARENA_ARRAY(&reader->scenario->memory, const char *, entry->parent->count)};
    EACH_CHILD (other, entry->parent)
        if (other != entry)
            others.items[others.count++] = other->key;
    blame_unknown(reader, entry, "actor", entry->key, others);
    return false;
}

// Without a `bit_rate`, the symbol rate is half the channel's width. It cannot pass the whole.
static bool fit_bit_rate(Reader *reader, NodeSpec *node, const Tree *entry) {
    double channel_hz = reader->scenario->band.channel_hz;
    double highest = channel_hz * (node->modulation == WAVEFORM__BPSK ? 1 : 2);
    if (!node->bit_rate)
        node->bit_rate = highest / 2;
    return node->bit_rate <= highest ||
           BLAME(tree_get(entry, "bit_rate"), reader->error,
                 "%.10g bit/s needs more symbols a second than a channel of %g Hz carries; with "
                 "%s, the most that fits is %.10g bit/s",
                 node->bit_rate, channel_hz, tree_get(entry, "modulation")->text,
                 floor(highest * 100) / 100);
}

static bool read_entry(Reader *reader, Role role, Tree *entry) {
    Scenario *scenario = reader->scenario;
    ActorSpec spec = blank_spec(scenario, role, entry);
    if (!check_name(reader, entry) || !check_spelling(reader, entry) ||
        !fields_read(reader, actor_fields(role), entry, &spec))
        return false;
    if (role == ROLE__NODE && !fit_bit_rate(reader, &spec.node, entry))
        return false;

    bool each_channel = role == ROLE__PRIMARY && spec.primary.channel == EACH_CHANNEL;
    int64_t copies = each_channel           ? scenario->band.channels
                     : role == ROLE__JAMMER ? spec.jammer.count
                                            : 1;
    if (scenario->actors.count + copies > ACTOR_LIMIT)
        return BLAME(entry, reader->error, "more than the limit of %d actors", ACTOR_LIMIT);
    for (int64_t i = 0; i < copies; i++) {
        if (copies > 1)
            spec.name = arena_format(&scenario->memory, "%s.%d", spec.entry, (int)i);
        if (each_channel)
            spec.primary.channel = i;
        if (role == ROLE__JAMMER)
            spec.jammer.rank = i;
        *APPEND(scenario->actors) = spec;
    }
    return true;
}

static int compare_actors(const void *left, const void *right) {
    const ActorSpec *a = left, *b = right;
    int by_entry = strcmp(a->entry, b->entry);
    return by_entry ? by_entry : strverscmp(a->name, b->name);
}

static bool sort_actors(Reader *reader) {
    ActorSpec *actors = reader->scenario->actors.items;
    size_t count = reader->scenario->actors.count;
    qsort(actors, count, sizeof *actors, compare_actors);
    for (unsigned i = 1; i < count; i++) {
        const ActorSpec *previous = &actors[i - 1];
        bool same_name = strcmp(actors[i].entry, previous->entry) == 0;
        if (same_name && actors[i].source != previous->source)
            return BLAME(actors[i].source, reader->error, "the name is taken in `%s`",
                         role_section(previous->role));
        actors[i].first_of_entry = same_name ? previous->first_of_entry : i;
    }
    return true;
}

bool read_actors(Reader *reader) {
    Scenario *scenario = reader->scenario;
    for (Role role = ROLE__PRIMARY; role <= ROLE__MODEM; role++) {
        Tree *section = tree_get(scenario->resolved, role_section(role));
        if (!section)
            continue;
        if (!expect_collection(reader, section, TREE_MAP))
            return false;
        EACH_CHILD (entry, section)
            if (!read_entry(reader, role, entry))
                return false;
    }
    if (!scenario->actors.count)
        return BLAME(scenario->resolved, reader->error,
                     "there are no actors; `seajam new` lists scenarios to start from");
    return sort_actors(reader);
}
