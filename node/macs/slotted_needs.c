#include "node/macs/slotted_needs.h"

#include "lib/phy/frame.h"
#include "lib/phy/grid.h"

// A relay has many neighbours, but few of them send to it in one slot.
enum { RELAY_ACKS = 2 };

typedef struct {
    const Scenario *scenario;
    Reach *reach;
    bool *linked; // for each actor: it is at one end of a link that can work
    SlotNeeds needs;
} Survey;

static bool sends(const ActorSpec *actor) {
    return actor->role == ROLE__NODE && actor->node.peer != NO_PEER;
}

static int64_t airtime_ns(const ActorSpec *sender) {
    return frame_airtime_ns(sender->node.body_bytes, sender->node.bit_rate);
}

static void need_traffic(Survey *survey, int64_t least_ns, int64_t ns) {
    survey->needs.least_traffic_ns = later(survey->needs.least_traffic_ns, least_ns);
    survey->needs.traffic_ns = later(survey->needs.traffic_ns, ns);
}

static void add_inflow(Inflow *inflow, const ActorSpec *sender, Delays delays, int64_t back_ns,
                       double snr) {
    const NodeSpec *node = &sender->node;
    int64_t shortest_ns = node->udp_in || node->relays || node->tun
                              ? frame_airtime_ns(0, node->bit_rate)
                              : airtime_ns(sender);
    if (!inflow->senders)
        *inflow = (Inflow){.first_end_ns = NEVER_NS,
                           .shortest_ns = NEVER_NS,
                           .least_bit_rate = INFINITY,
                           .least_snr = INFINITY};
    inflow->senders++;
    inflow->first_end_ns = earlier(inflow->first_end_ns, delays.least_ns + shortest_ns);
    inflow->shortest_ns = earlier(inflow->shortest_ns, shortest_ns);
    inflow->last_end_ns = later(inflow->last_end_ns, delays.most_ns + airtime_ns(sender));
    inflow->least_bit_rate = fmin(inflow->least_bit_rate, node->bit_rate);
    inflow->delay_ns = later(inflow->delay_ns, back_ns);
    inflow->least_snr = fmin(inflow->least_snr, snr);
}

// Only a measured delay can differ between the two ways.
static int64_t way_back_ns(Survey *survey, unsigned from, unsigned to, Delays there) {
    const Link *ways[] = {scenario_link(survey->scenario, from, to),
                          scenario_link(survey->scenario, to, from)};
    bool is_measured =
        (ways[0] && !isnan(ways[0]->delay_s)) || (ways[1] && !isnan(ways[1]->delay_s));
    return is_measured ? reach_delays(survey->reach, to, from, 0).most_ns : there.most_ns;
}

static void add_link(Survey *survey, unsigned from, unsigned to) {
    const ActorSpec *sender = &survey->scenario->actors.items[from];
    double snr = locking_snr(&sender->node, &survey->scenario->band);
    Delays delays = reach_delays(survey->reach, from, to, snr);
    if (!delays.heard)
        return;
    survey->linked[from] = survey->linked[to] = true;
    need_traffic(survey, airtime_ns(sender) + delays.most_ns, airtime_ns(sender) + delays.most_ns);
    survey->needs.reach_ns = later(survey->needs.reach_ns, delays.most_ns);
    if (sender->node.peer != EVERY_NODE || survey->scenario->network.router->hops == HOPS_CHOSEN)
        add_inflow(&survey->needs.inflows[to], sender, delays,
                   way_back_ns(survey, from, to, delays), snr);
}

// A server's node replies to all of its clients' nodes, not only to the one that it sends to.
static bool is_further_client(const ActorSpec *actors, unsigned index) {
    const NodeSpec *node = &actors[index].node, *server = &actors[node->peer].node;
    return server->udp_in && server->peer != (int)index &&
           actors[server->peer].node.peer == node->peer;
}

static void add_broadcast(Survey *survey, unsigned from) {
    const ActorSpec *actors = survey->scenario->actors.items;
    int64_t frame_ns = airtime_ns(&actors[from]);
    for (unsigned to = 0; to < survey->scenario->actors.count; to++) {
        if (to == from || actors[to].role != ROLE__NODE)
            continue;
        if (actors[from].node.relays || !survey->linked[from] || !survey->linked[to] ||
            frame_ns + reach_bound_ns(survey->reach, from, to) > survey->needs.least_traffic_ns)
            add_link(survey, from, to);
    }
}

// A reply may come back along a named route.
static void add_hop(Survey *survey, unsigned from, unsigned to) {
    add_link(survey, from, to);
    if (sends(&survey->scenario->actors.items[to]))
        add_link(survey, to, from);
}

static void add_links_of(Survey *survey, unsigned from) {
    const ActorSpec *actors = survey->scenario->actors.items;
    const NodeSpec *node = &actors[from].node;
    if (node->peer == EVERY_NODE) {
        add_broadcast(survey, from);
    } else if (node->relays) {
        add_hop(survey, from, node->peer);
        int last = node->destination >= 0 ? last_named_hop(survey->scenario, from) : NO_PEER;
        if (last != NO_PEER && actors[last].node.peer != node->destination)
            add_hop(survey, last, node->destination);
    } else {
        add_link(survey, from, node->peer);
        if (node->udp_in && is_further_client(actors, from))
            add_link(survey, node->peer, from);
    }
}

// A receiver decodes frames on all channels at once, and on each one after another if they come
// from different ranges. It acknowledges them in turn.
static void add_acks(Survey *survey, const Inflow *inflow) {
    int64_t a_channel = 1 + (inflow->last_end_ns - inflow->first_end_ns) / inflow->shortest_ns;
    int64_t acks = earlier(inflow->senders, a_channel * survey->scenario->band.channels);
    const Network *network = &survey->scenario->network;
    acks = network->mac->time != TIME_SHARED_SLOTS ? 1
           : network_relays(network)               ? earlier(acks, RELAY_ACKS)
                                                   : acks;
    survey->needs.reach_ns = later(survey->needs.reach_ns, inflow->delay_ns);
    int64_t rest_ns = inflow->last_end_ns + TURNAROUND_NS + inflow->delay_ns;
    int64_t ack_ns = frame_airtime_ns(0, inflow->least_bit_rate);
    need_traffic(survey, rest_ns + ack_ns, rest_ns + acks * ack_ns);
}

// A sender whose own link never works still minds a primary that it would disturb.
static bool minds(const Survey *survey, unsigned listener, unsigned source) {
    const ActorSpec *actors = survey->scenario->actors.items;
    return survey->linked[listener] ||
           (sends(&actors[listener]) && actors[source].role == ROLE__PRIMARY &&
            reach_delays(survey->reach, listener, source, 1).heard);
}

static void add_sounds_of(Survey *survey, unsigned from) {
    const Scenario *scenario = survey->scenario;
    const ActorSpec *source = &scenario->actors.items[from];
    SlotNeeds *needs = &survey->needs;
    bool is_primary = source->role == ROLE__PRIMARY;
    double locking = fmin(sends(source) ? locking_snr(&source->node, &scenario->band) : INFINITY,
                          needs->inflows[from].senders ? needs->inflows[from].least_snr : INFINITY);
    bool counted = is_primary ? needs->hears_primaries : survey->linked[from];
    for (unsigned to = 0; to < scenario->actors.count; to++) {
        const ActorSpec *listener = &scenario->actors.items[to];
        if (to == from || listener->role != ROLE__NODE ||
            (counted && reach_bound_ns(survey->reach, from, to) <= needs->guard_ns) ||
            !minds(survey, to, from))
            continue;
        double snr = fmin(faintest_sensed_snr(scenario, listener), locking);
        Delays delays = reach_delays(survey->reach, from, to, snr);
        counted |= delays.heard;
        needs->guard_ns = later(needs->guard_ns, delays.echo_ns);
    }
    needs->hears_primaries |= counted && is_primary;
    if (counted && sends(source))
        need_traffic(survey, airtime_ns(source), airtime_ns(source));
}

SlotNeeds slot_needs(const Scenario *scenario, Reach *reach) {
    const ActorSpec *actors = scenario->actors.items;
    unsigned count = scenario->actors.count;
    Survey survey = {scenario, reach, NEW_ARRAY(bool, count),
                     .needs.inflows = NEW_ARRAY(Inflow, count)};
    for (unsigned i = 0; i < count; i++) {
        if (sends(&actors[i]))
            add_links_of(&survey, i);
    }
    for (unsigned i = 0; i < count; i++) {
        if (survey.needs.inflows[i].senders)
            add_acks(&survey, &survey.needs.inflows[i]);
        if (actors[i].role == ROLE__PRIMARY || sends(&actors[i]) || survey.needs.inflows[i].senders)
            add_sounds_of(&survey, i);
    }
    free(survey.linked);
    return survey.needs;
}
