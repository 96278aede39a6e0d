// How an entry becomes one actor or several.
#include "lib/scenario/reading/reading.h"

#include <string.h>
#include <strings.h>

static bool check_name(Reader *reader, const Tree *entry) {
    return check_entry_name(reader, entry) &&
           (strcasecmp(entry->key, "all") != 0 ||
            BLAME(entry, reader->error, "`all` is kept for `send_to: all`"));
}

static ActorSpec blank_spec(const Scenario *scenario, Role role, Tree *entry) {
    ActorSpec spec = {.name = entry->key,
                      .entry = entry->key,
                      .source = entry,
                      .role = role,
                      .device = role_device(role),
                      .band = scenario->band,
                      .speed_mps = 1.5,
                      .active = true,
                      .draw = {.listen_w = 0.1, .sleep_w = 0.001},
                      .sensing = scenario->sensing};
    if (role == ROLE__JAMMER) {
        spec.sensing.model = SENSING_PERFECT;
        // Error rates of its own would mean nothing under `perfect`.
        if (tree_get(entry, "sensing") && tree_get(entry, "sensing")->count)
            spec.sensing.model = SENSING_FIXED;
    } else if (role == ROLE__MODEM) {
        spec.modem.address = UNSET;
    } else if (role == ROLE__NODE) {
        spec.node.count = 1;
        spec.node.relays = network_relays(&scenario->network);
    }
    return spec;
}

// An option that names a new actor and gives it no position has most likely misspelt an old one.
static bool check_spelling(Reader *reader, const Tree *entry) {
    if (entry->line || tree_get(entry, "at") || tree_get(entry, "track"))
        return true;
    Names others = {ARENA_ARRAY(reader->memory, const char *, entry->parent->count)};
    EACH_CHILD (other, entry->parent)
        if (other != entry)
            others.items[others.count++] = other->key;
    blame_unknown(reader, entry, "actor", entry->key, others);
    return false;
}

// Without a `bit_rate`, the symbol rate is half the channel's width. It cannot pass the whole.
static bool fit_bit_rate(Reader *reader, NodeSpec *node, const Tree *entry) {
    double channel_hz = scenario_of(reader)->band.channel_hz;
    double highest = psk_most_bit_rate(node->modulation, channel_hz);
    double in_water = node->bit_rate ?: highest / 2;
    node->code_rate = node->code_rate ?: 1;
    node->bit_rate = in_water * node->code_rate;
    if (node->adapts && node->code_rate == 1) { // the usual convolutional code
        node->code_rate = 0.5;
        node->coding_gain_db = 5;
    }
    return in_water <= highest ||
           BLAME(tree_get(entry, "bit_rate"), reader->error,
                 "%.10g bit/s needs more symbols a second than a channel of %g Hz carries; with "
                 "%s, the most that fits is %.10g bit/s",
                 in_water, channel_hz, tree_get(entry, "modulation")->text,
                 floor(highest * 100) / 100);
}

// Without a `level`, the full level is the highest of its `levels`.
static bool fit_level(Reader *reader, ActorSpec *actor, bool has_level) {
    double highest_db = 0;
    EACH (level_db, actor->node.levels_db)
        highest_db = fmax(highest_db, *level_db);
    if (highest_db && !has_level) {
        actor->level_db = highest_db;
        tree_remove(actor->source, "level");
    }
    return highest_db <= actor->level_db ||
           BLAME(tree_get(actor->source, "levels"), reader->error,
                 "%g dB is above the node's `level`, of %g dB", highest_db, actor->level_db);
}

static bool read_entry(Reader *reader, Role role, FieldTables keys, Tree *entry) {
    Scenario *scenario = scenario_of(reader);
    ActorSpec spec = blank_spec(scenario, role, entry);
    bool has_level = tree_get(entry, "level");
    if (!check_name(reader, entry) || !check_spelling(reader, entry) ||
        !fields_check(reader, keys, entry) || !take_model_defaults(reader, &spec) ||
        !fields_take(reader, actor_fields(role), entry, &spec) ||
        !actor_take_options(reader, &spec) || !kind_check(reader, &spec, entry))
        return false;
    if (role == ROLE__NODE && (!(spec.node.modem ? fit_to_modem(reader, &spec)
                                                 : fit_bit_rate(reader, &spec.node, entry)) ||
                               !fit_level(reader, &spec, has_level)))
        return false;

    spec.active &= !spec.is_absent;
    spec.external |= spec.class_name != NULL;
    bool each_channel = role == ROLE__PRIMARY && spec.primary.channel == EACH_CHANNEL;
    int64_t copies = each_channel           ? scenario->band.channels
                     : role == ROLE__JAMMER ? spec.jammer.count
                     : role == ROLE__NODE   ? spec.node.count
                                            : 1;
    if (scenario->actors.count + copies > ACTOR_LIMIT)
        return BLAME(entry, reader->error, "more than the limit of %d actors", ACTOR_LIMIT);
    for (int64_t i = 0; i < copies; i++) {
        if (copies > 1 || spec.mean_count)
            spec.name = arena_format(&scenario->memory, "%s.%d", spec.entry, (int)i);
        if (each_channel)
            spec.primary.channel = i;
        if (role == ROLE__JAMMER)
            spec.jammer.rank = i;
        if (!take_motion(reader, &spec, i, copies))
            return false;
        draw_place(&spec, scenario->seed);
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
    ActorSpec *actors = scenario_of(reader)->actors.items;
    size_t count = scenario_of(reader)->actors.count;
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
    Scenario *scenario = scenario_of(reader);
    for (Role role = ROLE__PRIMARY; role <= ROLE__MODEM; role++) {
        Tree *section = tree_get(scenario->resolved, role_section(role));
        if (!section)
            continue;
        if (!expect_collection(reader, section, TREE_MAP))
            return false;
        FieldTables keys =
            kinds_tables(reader, (FieldTables){(const Field *[]){actor_fields(role)}, 1},
                         scenario->catalogue->kinds[role]);
        EACH_CHILD (entry, section)
            if (!read_entry(reader, role, keys, entry))
                return false;
    }
    if (!scenario->actors.count)
        return BLAME(scenario->resolved, reader->error,
                     "there are no actors; `seajam new` lists scenarios to start from");
    settle_motions(reader);
    return sort_actors(reader);
}
