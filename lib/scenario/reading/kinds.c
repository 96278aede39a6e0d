// An actor's policy, strategy or model, and the options of all those that its role has. They are
// all accepted whichever is chosen, so that a sweep or a script can change the choice.
#include "lib/scenario/reading.h"

static size_t count_kinds(Kinds kinds) {
    size_t count = 0;
    while (kinds && kinds[count])
        count++;
    return count;
}

static bool read_kind_index(Reader *reader, Kinds kinds, Tree *value, unsigned *index) {
    const char **names = ARENA_ARRAY(reader->memory, const char *, count_kinds(kinds) + 1);
    for (size_t i = 0; kinds[i]; i++)
        names[i] = kinds[i]->name;
    return read_choice(reader, &(Field){.choices = names}, value, index);
}

bool read_kind_among(Reader *reader, Kinds kinds, Tree *value, const Kind **kind) {
    unsigned index;
    return read_kind_index(reader, kinds, value, &index) && (*kind = kinds[index]);
}

bool read_kind(Reader *reader, const Field *field, Tree *value, void *target) {
    ActorSpec *actor = (ActorSpec *)((char *)target - field->member.offset);
    Kinds kinds = scenario_of(reader)->catalogue->kinds[actor->role];
    if (!read_kind_index(reader, kinds, value, &actor->kind_index))
        return false;
    actor->kind = kinds[actor->kind_index];
    actor->device = actor->kind->device ?: role_device(actor->role);
    return true;
}

FieldTables kinds_tables(Reader *reader, Role role, const Field *common) {
    Kinds kinds = scenario_of(reader)->catalogue->kinds[role];
    FieldTables tables = {ARENA_ARRAY(reader->memory, const Field *, 1 + count_kinds(kinds))};
    tables.items[tables.count++] = common;
    for (size_t i = 0; i < count_kinds(kinds); i++)
        if (kinds[i]->options)
            tables.items[tables.count++] = kinds[i]->options;
    return tables;
}

bool kinds_read_options(Reader *reader, Tree *entry, ActorSpec *actor) {
    Kinds kinds = scenario_of(reader)->catalogue->kinds[actor->role];
    size_t count = count_kinds(kinds);
    actor->options = ARENA_ARRAY(reader->memory, void *, count);
    for (size_t i = 0; i < count; i++) {
        if (!kinds[i]->options)
            continue;
        actor->options[i] = arena_allocate(reader->memory, kinds[i]->options_size);
        if (!fields_take(reader, kinds[i]->options, entry, actor->options[i]))
            return false;
    }
    return true;
}

static void *copy(Reader *reader, const void *bytes, size_t size) {
    return memcpy(arena_allocate(reader->memory, size), bytes, size);
}

// The actor's earlier specs share its options, so it gets copies to change.
bool kinds_change_option(Reader *reader, const char *key, Tree *value, ActorSpec *actor) {
    Kinds kinds = scenario_of(reader)->catalogue->kinds[actor->role];
    size_t count = count_kinds(kinds);
    Reader own = *reader;
    if (actor->role == ROLE__JAMMER)
        own.channels = actor->jammer.band.channels;
    actor->options = copy(reader, actor->options, count * sizeof *actor->options);
    for (size_t i = 0; i < count; i++) {
        const Field *field = kinds[i]->options ? fields_get(kinds[i]->options, key) : NULL;
        if (!field)
            continue;
        actor->options[i] = copy(reader, actor->options[i], kinds[i]->options_size);
        if (!field_change(&own, field, value, actor->options[i]))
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
    return !jammer->target || jammer->width == 1 ||
           BLAME(place, reader->error,
                 "its `width` must be 1, since it covers all the band of its target `%s`",
                 jammer->target);
}

bool kind_check(Reader *reader, const ActorSpec *actor, const Tree *place) {
    return actor->role != ROLE__JAMMER || check_jammer(reader, actor, place);
}
