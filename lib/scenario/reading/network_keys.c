// The keys of `network`, and a node's `traffic`.
#include "lib/scenario/reading/reading.h"

#include "lib/core/clock.h"
#include "lib/phy/frame.h"

#include <strings.h>

// A user's class, and what it says of itself.
typedef struct {
    Kind kind;
    int64_t beacon_bytes;
    bool broadcasts;
} OwnKind;

static const Field own_app_fields[] = {
    {"class", read_text, MEMBER(OwnKind, kind.name), .required = true},
    {"options", read_own_options, MEMBER(OwnKind, kind.own_options)},
    {0},
};

static const Field own_mac_fields[] = {
    {"header", read_whole, MEMBER(OwnKind, kind.header_bytes), NULL, UNIT_BYTE, 0,
     LAYER_HEADER_LIMIT_BYTES},
    {.continued = own_app_fields},
};

static const Field own_router_fields[] = {
    {"beacon", read_whole, MEMBER(OwnKind, beacon_bytes), NULL, UNIT_BYTE, 0, PAYLOAD_LIMIT_BYTES},
    {"broadcasts", read_flag, MEMBER(OwnKind, broadcasts)},
    {.continued = own_mac_fields},
};

static bool read_own_kind(Reader *reader, const Field *fields, Tree *value, OwnKind *own) {
    *own = (OwnKind){{.is_own = true}};
    return fields_read(reader, fields, value, own);
}

static bool read_mac(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    if (value->kind == TREE_MAP) {
        OwnKind own;
        MacKind *mac = *(MacKind **)target = ARENA_ARRAY(reader->memory, MacKind, 1);
        bool is_read = read_own_kind(reader, own_mac_fields, value, &own);
        *mac = (MacKind){own.kind, TIME_UNSLOTTED, .overhears = true};
        return is_read;
    }
    return read_kind_among(reader, scenario_of(reader)->catalogue->macs, value, target);
}

static bool read_router(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    if (value->kind == TREE_MAP) {
        OwnKind own;
        RouterKind *router = *(RouterKind **)target = ARENA_ARRAY(reader->memory, RouterKind, 1);
        bool is_read = read_own_kind(reader, own_router_fields, value, &own);
        *router = (RouterKind){own.kind, own.broadcasts ? HOPS_BROADCAST : HOPS_CHOSEN,
                               own.beacon_bytes, .knows_positions = true, .overhears = true};
        return is_read;
    }
    return read_kind_among(reader, scenario_of(reader)->catalogue->routers, value, target);
}

static bool read_retries(Reader *reader, const Field *field, Tree *value, void *target) {
    *(int64_t *)target = UNSET;
    return (value->text && strcasecmp(value->text, "endless") == 0) ||
           read_whole(reader, field, value, target);
}

// It is a secret, so results name the folder and hold no copy.
static bool read_keys(Reader *reader, const Field *field, Tree *value, void *target) {
    if (!read_text(reader, field, value, target))
        return false;
    *(const char **)target = value->text = absolute_path(reader, value);
    return true;
}

static const Field erasure_fields[] = {
    {"k", read_whole, MEMBER(Network, erasure.k), NULL, UNIT_NONE, 1, UINT8_MAX},
    {"n", read_whole, MEMBER(Network, erasure.n), NULL, UNIT_NONE, 1, UINT8_MAX},
    {0},
};

const Field network_fields[] = {
    {"mac", read_mac, {offsetof(Network, mac), sizeof(void *)}, "slotted"},
    {"routing", read_router, {offsetof(Network, router), sizeof(void *)}, "direct"},
    {"retries", read_retries, MEMBER(Network, retries), "endless", UNIT_NONE, 0, 1e9},
    {"queue", read_whole, MEMBER(Network, queue), "64", UNIT_NONE, 1, 10000},
    {"acks", read_flag, MEMBER(Network, acks), "true"},
    {"keys", read_keys, MEMBER(Network, keys)},
    {"erasure", read_section, .fields = erasure_fields},
    {0},
};

bool read_network(Reader *reader, const Field *field, Tree *value, void *target) {
    Network *network = target;
    const Catalogue *catalogue = scenario_of(reader)->catalogue;
    FieldTables keys = {(const Field *[]){field->fields}, 1};
    keys = kinds_tables(reader, kinds_tables(reader, keys, catalogue->macs), catalogue->routers);
    if (!fields_check(reader, keys, value) || !fields_take(reader, field->fields, value, network))
        return false;
    if (network->erasure.n < network->erasure.k || (network->erasure.n && !network->erasure.k))
        return BLAME(tree_get(value, "erasure"), reader->error,
                     "needs `k` packets, and `n` frames that are at least as many");
    network->acks &= !network->erasure.n; // the code stands in place of repeats
    EACH_CHILD (option, value)
        if (!check_idle_option(reader, catalogue->macs, &network->mac->kind, tree_get(value, "mac"),
                               option) ||
            !check_idle_option(reader, catalogue->routers, &network->router->kind,
                               tree_get(value, "routing"), option))
            return false;
    return kind_read_options(reader, &network->mac->kind, value, &network->mac_options) &&
           kind_read_options(reader, &network->router->kind, value, &network->router_options);
}

bool read_traffic(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    TrafficSpec *traffic = target;
    Tree *timed = value->kind == TREE_MAP && value->count == 1 ? value->first : NULL;
    *traffic = (TrafficSpec){0};
    if (value->kind == TREE_MAP && tree_get(value, "class")) {
        OwnKind *own = ARENA_ARRAY(reader->memory, OwnKind, 1);
        traffic->source = &own->kind;
        return read_own_kind(reader, own_app_fields, value, own);
    }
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
