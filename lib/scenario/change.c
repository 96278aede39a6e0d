#include "lib/scenario/change.h"

#include "lib/scenario/reading/reading.h"

#include <ctype.h>

enum { CHANGE_LIMIT = 200000 };

typedef struct {
    Reader *reader;
    Situation *situation;
    Step *step;
} Edit;

Situation situation_at_start(const Scenario *scenario) {
    return (Situation){scenario->sea, duplicate(scenario->actors.items,
                                                scenario->actors.count * sizeof(ActorSpec))};
}

static bool change_sea(Edit *edit, const char *key, Tree *value) {
    const Field *field =
        fields_find(edit->reader, (FieldTables){(const Field *[]){sea_fields}, 1}, key, value);
    return field && field_change(edit->reader, field, value, &edit->situation->sea);
}

static bool change_key(Reader *reader, ActorSpec *actor, const char *key, Tree *value) {
    const Field *common = actor_fields(actor->role), *field = fields_get(common, key);
    if (field)
        return field_change(reader, field, value, actor) &&
               (field->read != read_kind || actor_change_option(reader, actor, NULL, NULL));
    Kinds kinds = scenario_of(reader)->catalogue->kinds[actor->role];
    return fields_find(reader, kinds_tables(reader, (FieldTables){&common, 1}, kinds), key,
                       value) &&
           actor_change_option(reader, actor, key, value);
}

static bool change_actor(Edit *edit, unsigned index, const char *key, Tree *value) {
    ActorSpec *actor = &edit->situation->actors[index];
    if (!change_key(edit->reader, actor, key, value))
        return false;
    actor->active &= !actor->is_absent;
    if (++edit->situation->changes > CHANGE_LIMIT)
        return BLAME(value, edit->reader->error, "more than the limit of %d changes", CHANGE_LIMIT);
    *APPEND(edit->step->changes) =
        (Change){index, *actor, strcmp(key, "at") == 0, strcmp(key, "waypoints") == 0};
    return true;
}

static bool change_entry(Edit *edit, Role role, const char *name, const char *key, Tree *value) {
    size_t count = scenario_of(edit->reader)->actors.count;
    unsigned first;
    if (!find_entry(edit->reader, name, &role, value, &first))
        return false;
    for (unsigned i = first; i < count && edit->situation->actors[i].first_of_entry == first; i++)
        if (!change_actor(edit, i, key, value))
            return false;
    return true;
}

// One actor of an entry can be moved alone, as in nodes.sensor.3.at.
static bool change_member(Edit *edit, Role role, const char *entry, const char *number,
                          const char *key, Tree *value) {
    if (!isdigit((unsigned char)*number))
        return BLAME(value, edit->reader->error, "cannot change during a run");
    const char *name = arena_format(edit->reader->memory, "%s.%s", entry, number);
    int index = scenario_find(scenario_of(edit->reader), name);
    if (index < 0 || edit->situation->actors[index].role != role)
        return BLAME(value, edit->reader->error, "`%s` has no `%.60s`", role_section(role), name);
    bool moves =
        strcmp(key, "at") == 0 || strcmp(key, "waypoints") == 0 || strcmp(key, "speed") == 0;
    return moves ? change_actor(edit, index, key, value)
                 : BLAME(value, edit->reader->error,
                         "only `at`, `waypoints` and `speed` can be set for one actor of an entry");
}

static bool change_role(Edit *edit, Role role, const char *key, Tree *value) {
    size_t before = edit->situation->changes;
    for (unsigned i = 0; i < scenario_of(edit->reader)->actors.count; i++)
        if (edit->situation->actors[i].role == role && !change_actor(edit, i, key, value))
            return false;
    return edit->situation->changes > before ||
           BLAME(value, edit->reader->error, "`*` matches nothing");
}

// A list is spelt out if it is as short as a position.
static const char *value_text(const Tree *value, Arena *memory) {
    if (value->kind != TREE_LIST || value->count > 3)
        return value->text;
    const char *items = "";
    EACH_CHILD (item, value) {
        const char *text = value_text(item, memory);
        if (!text)
            return NULL;
        items = arena_format(memory, "%s%s%s", items, *items ? ", " : "", text);
    }
    return arena_format(memory, "[%s]", items);
}

static void describe(Edit *edit, const char *path, const Tree *value) {
    enum { LONGEST = 200 };
    Arena *memory = edit->reader->memory;
    const char *before = edit->step->description;
    if (strlen(before) >= LONGEST)
        return;
    const char *text = value_text(value, memory);
    edit->step->description = arena_format(memory, "%s%s%s%s%s", before, *before ? ", " : "", path,
                                           text ? " = " : "", text ?: "");
}

// A position in degrees is one value.
bool is_many_changes(const char *path, const Tree *value) {
    const char *last = strrchr(path, '.');
    bool is_place = last && last != strchr(path, '.') && strcmp(last, ".at") == 0;
    return value->kind == TREE_MAP && value->count && !is_place;
}

static bool change(Edit *edit, const char *path, Tree *value) {
    Arena *memory = edit->reader->memory;
    if (is_many_changes(path, value)) {
        EACH_CHILD (child, value)
            if (!change(edit, *path ? arena_format(memory, "%s.%s", path, child->key) : child->key,
                        child))
                return false;
        return true;
    }
    describe(edit, path, value);
    char *rest = arena_format(memory, "%s", path);
    const char *section = strsep(&rest, "."), *name = strsep(&rest, "."), *key = strsep(&rest, ".");
    if (strcmp(section, "sea") == 0 && name && !key)
        return change_sea(edit, name, value);
    for (Role role = ROLE__PRIMARY; role <= ROLE__MODEM; role++) {
        if (strcmp(section, role_section(role)) != 0 || !name || !key ||
            (rest && value->kind == TREE_MAP && !value->count))
            continue;
        if (rest)
            return change_member(edit, role, name, key, rest, value);
        return is_wildcard(name) ? change_role(edit, role, key, value)
                                 : change_entry(edit, role, name, key, value);
    }
    return BLAME(value, edit->reader->error,
                 "cannot change during a run; a script sets keys of `sea` and of actors, such as "
                 "sea.wind or jammers.NAME.strategy");
}

bool change_apply(Reader *reader, Situation *situation, const char *path, Tree *value, Step *step) {
    bool applied = change(&(Edit){reader, situation, step}, path, value);
    step->sea = situation->sea;
    return applied;
}
