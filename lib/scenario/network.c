#include "lib/scenario/reading.h"

#include "lib/core/clock.h"
#include "lib/phy/frame.h"

#include <strings.h>

// ---- Keys ----

static bool read_mac(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    return read_kind_among(reader, scenario_of(reader)->catalogue->macs, value, target);
}

static bool read_router(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    return read_kind_among(reader, scenario_of(reader)->catalogue->routers, value, target);
}

static bool read_retries(Reader *reader, const Field *field, Tree *value, void *target) {
    *(int64_t *)target = UNSET;
    return (value->text && strcasecmp(value->text, "endless") == 0) ||
           read_whole(reader, field, value, target);
}

static const char *unless_nodes_back_off(const void *owner) {
    const Network *network = owner;
    bool backs_off = network->mac->time == TIME_UNSLOTTED ||
                     (network->mac->time == TIME_SHARED_SLOTS && network_relays(network));
    return backs_off ? NULL : "nodes back off only with no slots, or as relays in shared ones";
}

static const char *unless_there_are_beacons(const void *network) {
    return ((const Network *)network)->router->hops == HOPS_CHOSEN ? NULL
                                                                   : "this routing has no beacons";
}

const Field network_fields[] = {
    {"mac", read_mac, {offsetof(Network, mac), sizeof(void *)}, "slotted"},
    {"routing", read_router, {offsetof(Network, router), sizeof(void *)}, "direct"},
    {"retries", read_retries, MEMBER(Network, retries), "endless", UNIT_NONE, 0, 1e9},
    {"queue", read_whole, MEMBER(Network, queue), "64", UNIT_NONE, 1, 10000},
    {"backoff", read_duration, MEMBER(Network, backoff_ns), .least = 1e-3, .most = 1e6,
     .why_unused = unless_nodes_back_off},
    {"beacon", read_duration, MEMBER(Network, beacon_ns), .least = 1, .most = 1e6,
     .why_unused = unless_there_are_beacons},
    {0},
};

bool read_traffic(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    Traffic *traffic = target;
    Tree *timed = value->kind == TREE_MAP && value->count == 1 ? value->first : NULL;
    *traffic = (Traffic){0};
    if (!timed)
        return (value->text && strcasecmp(value->text, "saturated") == 0) ||
               BLAME(value, reader->error,
                     "needs `saturated`, or one such as {poisson: 60 s} or {every: 60 s}");
    Tree *name = tree_create(TREE_TEXT, timed->key, timed, reader->memory);
    name->parent = value;
    name->key = timed->key;
    return read_kind_among(reader, scenario_of(reader)->catalogue->sources, name,
                           &traffic->source) &&
           read_duration(reader, &(Field){.least = 1e-3, .most = 1e7}, timed,
                         &traffic->interval_ns);
}

// ---- Hops ----

static bool refuse(Reader *reader, const ActorSpec *actor, const char *key, const char *why) {
    return BLAME(tree_get(actor->source, key), reader->error, "%s", why);
}

static bool choose_peer(Reader *reader, ActorSpec *actor) {
    const Network *network = &scenario_of(reader)->network;
    NodeSpec *node = &actor->node;
    if (network_relays(network) && node->destination == EVERY_NODE)
        return refuse(reader, actor, "send_to",
                      "`all` needs `routing: direct`; name a destination");
    int via = NO_PEER;
    if (node->via && !find_other_node(reader, actor, "via", &via))
        return false;
    node->has_via = network->router->hops == HOPS_NAMED && via != NO_PEER;
    node->peer = network->router->hops > HOPS_NAMED ? EVERY_NODE
                 : node->has_via                    ? via
                                                    : node->destination;
    return true;
}

int last_named_hop(const Scenario *scenario, unsigned source) {
    const ActorSpec *actors = scenario->actors.items;
    int hop = (int)source, destination = actors[source].node.destination;
    for (size_t hops = 0; hop != destination && hops < scenario->actors.count; hops++) {
        if (!actors[hop].node.has_via)
            return hop;
        hop = actors[hop].node.peer;
    }
    return NO_PEER;
}

static void follow_route(Scenario *scenario, unsigned source) {
    ActorSpec *actors = scenario->actors.items;
    int destination = actors[source].node.destination;
    actors[destination].node.is_destination = true;
    actors[source].node.is_destination |= actors[source].node.udp_in != NULL; // of replies
    int last = last_named_hop(scenario, source);
    if (last != NO_PEER && actors[last].node.peer == NO_PEER)
        actors[last].node.peer = destination;
}

// ---- Receivers that hear one channel ----

static bool has_own_channel(const ActorSpec *actor) {
    return actor_home_channel(actor) != UNSET;
}

static bool follow(Reader *reader, ActorSpec *receiver, ActorSpec *sender) {
    const Network *network = &scenario_of(reader)->network;
    const Kind *policy = sender->kind, *before = receiver->node.follows;
    const Tree *place = tree_get(receiver->source, "receiver");
    if (network->mac->time == TIME_UNSLOTTED)
        return BLAME(place, reader->error,
                     "`one` changes channel slot by slot, and `%s` has no slots",
                     network->mac->kind.name);
    if (!policy->rendezvous)
        return BLAME(
            place, reader->error,
            "`one` cannot know where `%s` of `%s` will send; use `hop`, `uncoordinated` or `dodge`",
            policy->name, sender->entry);
    if (before && before != policy)
        return BLAME(place, reader->error, "`one` cannot follow both `%s` and `%s`", before->name,
                     policy->name);
    if (policy->rendezvous == RENDEZVOUS_ANNOUNCED &&
        (before || sender->node.peer == EVERY_NODE || network_relays(network) ||
         network->mac->time != TIME_SHARED_SLOTS))
        return BLAME(place, reader->error,
                     "`%s` tells one receiver where to listen in the next slots, so it needs one "
                     "sender for each, `routing: direct` and `mac: slotted`; use `hop`",
                     policy->name);
    receiver->node.follows = policy;
    sender->node.announces = policy->rendezvous == RENDEZVOUS_ANNOUNCED;
    sender->node.has_regret = false;
    return true;
}

static bool follow_senders(Reader *reader, unsigned index) {
    Scenario *scenario = scenario_of(reader);
    ActorSpec *receiver = &scenario->actors.items[index];
    EACH (sender, scenario->actors)
        if (sender->role == ROLE__NODE && sender != receiver &&
            (sender->node.peer == (int)index || sender->node.peer == EVERY_NODE) &&
            !follow(reader, receiver, sender))
            return false;
    return true;
}

// ---- All of it ----

static void size_frames(Scenario *scenario) {
    Network *network = &scenario->network;
    int64_t relayed_bytes = network->router->least_body_bytes;
    EACH (actor, scenario->actors)
        if (actor->role == ROLE__NODE && actor->node.destination != NO_PEER)
            relayed_bytes = later(relayed_bytes, ROUTE_HEADER_BYTES + actor->node.payload_bytes);
    EACH (actor, scenario->actors)
        if (actor->role == ROLE__NODE)
            actor->node.body_bytes =
                network_relays(network)
                    ? relayed_bytes
                    : actor->node.payload_bytes + (actor->node.announces ? ITINERARY_SLOTS : 0);
}

bool connect_network(Reader *reader) {
    Scenario *scenario = scenario_of(reader);
    Network *network = &scenario->network;
    ActorSpec *actors = scenario->actors.items;
    EACH (actor, scenario->actors)
        if (actor->role == ROLE__NODE && !choose_peer(reader, actor))
            return false;
    for (unsigned i = 0; i < scenario->actors.count; i++)
        if (actors[i].role == ROLE__NODE && actors[i].node.destination >= 0)
            follow_route(scenario, i);
    EACH (actor, scenario->actors) {
        NodeSpec *node = &actor->node;
        if (actor->role != ROLE__NODE || node->peer == NO_PEER)
            continue;
        network->hops_together |= node->relays || node->peer == EVERY_NODE;
        node->turn = network->senders++;
        network->reports_sinr |= node->levels_db.count && actor->kind->chooses_level;
        node->has_regret = node->peer >= 0 && !node->udp_in && !node->tun &&
                           !node->traffic.source && !network_relays(network) &&
                           network->mac->time == TIME_SHARED_SLOTS && node->count == 1;
    }
    for (unsigned i = 0; i < scenario->actors.count; i++)
        if (actors[i].role == ROLE__NODE && actors[i].node.receiver == RECEIVER_ONE &&
            !has_own_channel(&actors[i]) && !follow_senders(reader, i))
            return false;
    size_frames(scenario);
    return true;
}
