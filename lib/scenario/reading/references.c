// What actors name outside themselves: peers, links, ports and model files.
#include "lib/scenario/reading/reading.h"

#include "lib/actor/codec.h"
#include "lib/scenario/ports.h"

#include <ctype.h>
#include <net/if.h>
#include <string.h>
#include <strings.h>

static const Role node_role = ROLE__NODE;

bool find_entry(Reader *reader, const char *name, const Role *role, const Tree *place,
                unsigned *index) {
    const Scenario *scenario = scenario_of(reader);
    int found = strchr(name, '.') ? -1 : scenario_find(scenario, name);
    if (found >= 0 && (!role || scenario->actors.items[found].role == *role)) {
        *index = found;
        return true;
    }
    LIST(const char *) names = {0};
    EACH (actor, scenario->actors)
        if ((!role || actor->role == *role) &&
            actor == &scenario->actors.items[actor->first_of_entry])
            *APPEND(names) = actor->entry;
    blame_unknown(reader, place, role ? role_name(*role) : "actor", name,
                  (Names){names.items, names.count});
    free(names.items);
    return false;
}

bool find_other_node(Reader *reader, const ActorSpec *actor, const char *key, int *index) {
    const Tree *name = tree_get(actor->source, key);
    unsigned found;
    if (!find_entry(reader, name->text, &node_role, name, &found))
        return false;
    const ActorSpec *other = &scenario_of(reader)->actors.items[found];
    *index = (int)found;
    if (other->node.count > 1 || other->mean_count)
        return BLAME(name, reader->error, "`%s` is several nodes; name one that has no `count`",
                     other->entry);
    return other != actor || BLAME(name, reader->error, "a node cannot send to itself");
}

static bool check_tun(Reader *reader, const ActorSpec *actor, const NodeSpec *peer) {
    const char *name = actor->node.tun;
    const Tree *place = tree_get(actor->source, "tun");
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) ||
           (length && name[length] && strchr("-_.", name[length])))
        length++;
    if (!length || name[length] || length >= IF_NAMESIZE)
        return BLAME(place, reader->error,
                     "a device's name has up to %d ASCII letters, digits, `-`, `_` and `.`, and "
                     "begins with a letter or a digit",
                     IF_NAMESIZE - 1);
    return (peer && peer->tun) ||
           BLAME(place, reader->error, "IP needs a `send_to` that names a node with a `tun`");
}

static bool connect_node(Reader *reader, ActorSpec *actor) {
    NodeSpec *node = &actor->node;
    const Tree *send_to = tree_get(actor->source, "send_to");
    node->destination = send_to ? EVERY_NODE : NO_PEER;
    if (send_to && strcasecmp(node->send_to, "all") != 0 &&
        !find_other_node(reader, actor, "send_to", &node->destination))
        return false;
    const NodeSpec *peer =
        node->destination >= 0 ? &scenario_of(reader)->actors.items[node->destination].node : NULL;
    if (node->count > 1 && actor_has_datagrams(actor))
        return BLAME(tree_get(actor->source, "count"), reader->error,
                     "several nodes cannot share one port");
    if (node->udp_in && !(peer && (peer->udp_out || peer->udp_in)))
        return BLAME(tree_get(actor->source, "udp_in"), reader->error,
                     "datagrams need a `send_to` that names a node with `udp_out`");
    return !node->tun || check_tun(reader, actor, peer);
}

static bool load_model(Reader *reader, SnifferSpec *sniffer, Tree *value) {
    Arena *memory = reader->memory;
    Error cause;
    const Catalogue *catalogue = scenario_of(reader)->catalogue;
    bool loaded = false;
    if (!strpbrk(sniffer->model, "/.")) {
        char *name = arena_format(memory, "%s", sniffer->model);
        for (char *letter = name; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        sniffer->model = value->text = name;
        loaded = catalogue->check_model(name, NULL, 0, &cause);
    } else {
        size_t size;
        char *text = read_named_file(reader, value, catalogue->model_limit_bytes, &size);
        if (!text)
            return false;
        sniffer->model = value->text;
        loaded = catalogue->check_model(sniffer->model, text, size, &cause);
        sniffer->model_file = (ProtobufCBinaryData){size, arena_allocate(memory, size)};
        memcpy(sniffer->model_file.data, text, size);
        free(text);
    }
    return loaded || BLAME(value, reader->error, "%s", cause.text);
}

static bool connect_sniffer(Reader *reader, ActorSpec *actor) {
    unsigned node;
    EACH (name, actor->sniffer.reports_to)
        if (!find_entry(reader, *name, &node_role, tree_get(actor->source, "reports_to"), &node))
            return false;
    return load_model(reader, &actor->sniffer, tree_get(actor->source, "model"));
}

bool connect_actors(Reader *reader) {
    Scenario *scenario = scenario_of(reader);
    bool any_external = false;
    EACH (actor, scenario->actors) {
        any_external |= actor->external && !program_playing(scenario->programs, actor->name);
        if ((actor->role == ROLE__NODE && !connect_node(reader, actor)) ||
            (actor->role == ROLE__SNIFFER && !connect_sniffer(reader, actor)))
            return false;
    }
    // A person takes longer to start a program than a launcher does.
    if (!scenario->join_deadline_s)
        scenario->join_deadline_s = any_external ? 600 : 60;
    return true;
}
