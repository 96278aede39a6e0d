// The actors that have a way in from outside the sea.
#pragma once

#include "lib/scenario/scenario.h"
#include "lib/transport/port.h"

static inline bool actor_has_datagrams(const ActorSpec *actor) {
    return actor->role == ROLE__NODE &&
           (actor->node.udp_in || actor->node.udp_out || actor->node.tun);
}

static inline bool actor_has_port(const ActorSpec *actor) {
    return actor->role == ROLE__MODEM || actor_has_datagrams(actor);
}

// What follows the scheme in a modem's port, or NULL if it has another.
static inline const char *port_after(const ActorSpec *modem, const char *scheme) {
    return after_scheme(modem->modem.port, scheme);
}

// The actor whose port {NAME} stands for in a command: a modem, or a node with `udp_in`; or NULL.
static inline const ActorSpec *scenario_find_port(const Scenario *scenario, const char *name) {
    int index = scenario_find(scenario, name);
    const ActorSpec *actor = index < 0 ? NULL : &scenario->actors.items[index];
    return actor &&
                   (actor->role == ROLE__MODEM || (actor->role == ROLE__NODE && actor->node.udp_in))
               ? actor
               : NULL;
}
