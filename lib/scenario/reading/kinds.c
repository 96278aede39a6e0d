// An actor's policy, strategy or model, and its options. Each kind reads its own. Those of the
// others are accepted too, so that a sweep or a script can change the choice.
#include "lib/options/json.h"
#include "lib/scenario/reading/reading.h"
#include <stdlib.h>

static size_t count_kinds(Kinds kinds) {
    size_t count = 0;
    while (kinds && kinds[count])
        count++;
    return count;
}

bool read_kind_among(Reader *reader, Kinds kinds, Tree *value, const Kind **kind) {
    const char **names = ARENA_ARRAY(reader->memory, const char *, count_kinds(kinds) + 1);
    for (size_t i = 0; kinds[i]; i++)
        names[i] = kinds[i]->name;
    unsigned index;
    return read_choice(reader, &(Field){.choices = names}, value, &index) && (*kind = kinds[index]);
}

static Kinds kinds_of(const Reader *reader, const ActorSpec *actor) {
    return scenario_of(reader)->catalogue->kinds[actor->role];
}

bool read_kind(Reader *reader, const Field *field, Tree *value, void *target) {
    ActorSpec *actor = (ActorSpec *)((char *)target - field->member.offset);
    if (!read_kind_among(reader, kinds_of(reader, actor), value, &actor->kind))
        return false;
    actor->choice = value;
    actor->device = actor->kind->device ?: actor->device;
    return true;
}

bool read_node_modem(Reader *reader, const Field *field, Tree *value, void *target) {
    ActorSpec *actor = (ActorSpec *)((char *)target - field->member.offset);
    static const Kind psk = {"psk"}, janus = {JANUS_NAME, .device = &janus_device};
    LIST(const Kind *) models = {0};
    *APPEND(models) = &psk;
    for (Kinds model = scenario_of(reader)->catalogue->kinds[ROLE__MODEM]; *model; model++)
        if ((*model)->device->data)
            *APPEND(models) = *model;
    *APPEND(models) = &janus;
    *APPEND(models) = NULL;
    const Kind *model = &psk;
    bool is_known = read_kind_among(reader, models.items, value, &model);
    free(models.items);
    if (model != &psk) {
        actor->node.modem = model;
        actor->device = model->device;
        actor->band = mode_band(model->device->mode);
    }
    return is_known;
}

FieldTables kinds_tables(Reader *reader, FieldTables tables, Kinds kinds) {
    FieldTables all = {
        ARENA_ARRAY(reader->memory, const Field *, tables.count + count_kinds(kinds))};
    EACH (table, tables)
        all.items[all.count++] = *table;
    for (size_t i = 0; i < count_kinds(kinds); i++)
        if (kinds[i]->options)
            all.items[all.count++] = kinds[i]->options;
    return all;
}

bool kind_read_options(Reader *reader, const Kind *kind, Tree *map, const void **options) {
    void *read = kind && kind->options ? arena_allocate(reader->memory, kind->options_size) : NULL;
    *options = read;
    return !read || fields_take(reader, kind->options, map, read);
}

static const Field *option_of(const Kind *kind, const char *key) {
    return kind->options ? fields_get(kind->options, key) : NULL;
}

// The chosen kind, if the key is its; else the first whose it is, or NULL.
static const Kind *owner_of(Kinds kinds, const Kind *chosen, const char *key) {
    for (const Kind *kind = chosen; kind; kind = *kinds++)
        if (option_of(kind, key))
            return kind;
    return NULL;
}

// A map that stands where `map` does, for the sake of messages, and has a copy of any `value`.
static Tree *stand_in(Reader *reader, const Tree *map, const Tree *value) {
    Tree *copy = tree_create(TREE_MAP, NULL, map, reader->memory);
    copy->key = map->key;
    copy->parent = map->parent;
    if (value)
        tree_append(copy, value->key, tree_copy(value, reader->memory));
    return copy;
}

static Tree *copy_keys(Reader *reader, const ActorSpec *actor, const Tree *map) {
    Tree *copy = stand_in(reader, actor->source, NULL);
    EACH_CHILD (child, map)
        if (owner_of(kinds_of(reader, actor), actor->kind, child->key))
            tree_append(copy, child->key, tree_copy(child, reader->memory));
    return copy;
}

static Reader reader_in_band(const Reader *reader, const ActorSpec *actor) {
    Reader own = *reader;
    own.channels = actor->band.channels;
    return own;
}

bool actor_take_options(Reader *reader, ActorSpec *actor) {
    Reader own = reader_in_band(reader, actor);
    actor->option_keys = actor->option_keys ?: copy_keys(reader, actor, actor->source);
    return kind_read_options(&own, actor->kind, actor->source, &actor->options);
}

// The actor's earlier specs share its keys, so it gets a copy to change.
bool actor_change_option(Reader *reader, ActorSpec *actor, const char *key, Tree *value) {
    Reader own = reader_in_band(reader, actor);
    if (key) {
        const Kind *owner = owner_of(kinds_of(reader, actor), actor->kind, key);
        if (!field_change(&own, option_of(owner, key), value,
                          arena_allocate(reader->memory, owner->options_size)))
            return false;
        actor->option_keys = copy_keys(reader, actor, actor->option_keys);
        tree_put(actor->option_keys, key, tree_copy(value, reader->memory));
    }
    return kind_read_options(&own, actor->kind, copy_keys(reader, actor, actor->option_keys),
                             &actor->options);
}

// A default draws no warning, since a saved scenario has those of the kind that it was run with.
// Nor does a file's option whose kind the command line has changed, as a sweep does.
bool check_idle_option(Reader *reader, Kinds kinds, const Kind *chosen, const Tree *choice,
                       Tree *value) {
    const Kind *owner = owner_of(kinds, chosen, value->key);
    const void *given, *defaults;
    if (!owner || owner == chosen)
        return true;
    if (!kind_read_options(reader, owner, stand_in(reader, value->parent, value), &given) ||
        !kind_read_options(reader, owner, stand_in(reader, value->parent, NULL), &defaults))
        return false;
    bool is_overruled = choice && value->line && choice->origin != value->origin;
    if (!reader->warnings || is_overruled ||
        strcmp(options_format(owner->options, given, reader->memory),
               options_format(owner->options, defaults, reader->memory)) == 0)
        return true;
    reader_warn(reader, value, "`%s` does nothing under `%s`; it is an option of `%s`", value->key,
                chosen->name, owner->name);
    return true;
}

// The first of the entry's kinds, as the script goes, that reads the key; or else its first.
static const Kind *reader_of(const Scenario *scenario, const ActorSpec *entry, const char *key) {
    EACH (step, scenario->script)
        EACH (change, step->changes)
            if (change->actor == entry->first_of_entry && !option_of(entry->kind, key) &&
                option_of(change->spec.kind, key))
                return change->spec.kind;
    return entry->kind;
}

bool check_idle_options(Reader *reader) {
    const Scenario *scenario = scenario_of(reader);
    EACH (entry, scenario->actors) {
        if (entry != &scenario->actors.items[entry->first_of_entry])
            continue;
        EACH_CHILD (value, entry->option_keys)
            if (!check_idle_option(reader, kinds_of(reader, entry),
                                   reader_of(scenario, entry, value->key), entry->choice, value))
                return false;
    }
    return true;
}

static bool check_jammer(Reader *reader, const ActorSpec *actor, const Tree *place) {
    const JammerSpec *jammer = &actor->jammer;
    const char *name = actor->kind->name;
    if (jammer->continuous && actor->kind->why_it_pauses)
        return BLAME(place, reader->error, "`%s` cannot be `continuous`: %s", name,
                     actor->kind->why_it_pauses);
    if (jammer->continuous && jammer->burst_ns)
        return BLAME(place, reader->error, "it cannot be `continuous` and have a `burst`");
    return !jammer->target || jammer->width == 1 ||
           BLAME(place, reader->error,
                 "its `width` must be 1, since it covers all the band of its target `%s`",
                 jammer->target);
}

bool kind_check(Reader *reader, const ActorSpec *actor, const Tree *place) {
    return actor->role != ROLE__JAMMER || check_jammer(reader, actor, place);
}
