#include "lib/scenario/own_keys.h"

typedef struct {
    Role role;
    const char *behaviour;
    const char *const *keys; // ends with NULL
} OwnKeys;

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const OwnKeys table[] = {
    {ROLE__NODE, "mab-aca", KEYS("mab_aca")},
    {ROLE__NODE, "aloha", KEYS("channel", "load")},
    {ROLE__JAMMER, "static", KEYS("channel")},
    {ROLE__JAMMER, "pattern", KEYS("channels", "dwell")},
    {ROLE__JAMMER, "reactive", KEYS("channel")},
    {ROLE__JAMMER, "deceptive", KEYS("channel")},
    {ROLE__JAMMER, "ack-forger", KEYS("channel", "replay")},
    {ROLE__JAMMER, "mimic", KEYS("channel")},
    {0},
};

static bool has_key(const OwnKeys *row, Role role, const char *key) {
    for (const char *const *own = row->keys; row->role == role && *own; own++)
        if (strcmp(*own, key) == 0)
            return true;
    return false;
}

static const char *behaviour_of(const ActorSpec *actor) {
    return actor->role == ROLE__NODE ? actor->node.policy : actor->jammer.strategy;
}

bool behaviour_has_key(const ActorSpec *actor, const char *key) {
    for (const OwnKeys *row = table; row->behaviour; row++)
        if (has_key(row, actor->role, key) && strcmp(row->behaviour, behaviour_of(actor)) == 0)
            return true;
    return false;
}

const char *why_behaviour_ignores(const ActorSpec *actor, const char *key, Arena *memory) {
    if (behaviour_has_key(actor, key))
        return NULL;
    const char *owners = "";
    for (const OwnKeys *row = table; row->behaviour; row++)
        if (has_key(row, actor->role, key))
            owners = arena_format(memory, "%s%s`%s`", owners, *owners ? ", " : "", row->behaviour);
    return *owners ? arena_format(memory, "`%s` is only for %s, not for `%s`", key, owners,
                                  behaviour_of(actor))
                   : NULL;
}
