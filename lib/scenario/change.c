#include "lib/scenario/change.h"

#include "lib/scenario/reading.h"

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
        return field_change(reader, field, value, actor);
    return fields_find(reader, kinds_tables(reader, actor->role, common), key, value) &&
           kinds_change_option(reader, key, value, actor);
}

static bool change_actor(Edit *edit, unsigned index, const char *key, Tree *value) {
    ActorSpec *actor = &edit->situation->actors[index];
    if (!change_key(edit->reader, actor, key, value))
        return false;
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

static bool change_role(Edit *edit, Role role, const char *key, Tree *value) {
    size_t before = edit->situation->changes;
    for (unsigned i = 0; i < scenario_of(edit->reader)->actors.count; i++)
        if (edit->situation->actors[i].role == role && !change_actor(edit, i, key, value))
            return false;
    return edit->situation->changes > before ||
           BLAME(value, edit->reader->error, "`*` matches nothing");
}

static void describe(Edit *edit, const char *path, const Tree *value) {
    enum { LONGEST = 200 };
    Arena *memory = edit->reader->memory;
    const char *before = edit->step->description;
    if (strlen(before) < LONGEST)
        edit->step->description =
            arena_format(memory, "%s%s%s%s%s", before, *before ? ", " : "", path,
                         value->text ? " = " : "", value->text ? value->text : "");
}

static bool change(Edit *edit, const char *path, Tree *value) {
    Arena *memory = edit->reader->memory;
    if (value->kind == TREE_MAP && value->count) {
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
            (rest && value->kind == TREE_MAP))
            continue;
        if (rest)
            return BLAME(value, edit->reader->error, "cannot change during a run");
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
