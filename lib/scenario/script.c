// `script`: timed changes, worked out in full at load so that none can fail during a run.
#include "lib/scenario/reading.h"

#include <string.h>

enum { CHANGE_LIMIT = 200000 };

typedef struct {
    int64_t slot;
    Tree *set;
    size_t order;
} Line;

typedef struct {
    Reader *reader;
    Sea sea;
    ActorSpec *actors; // as the steps so far have left them
    Step *step;
    size_t changes;
} Script;

static bool read_set(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    *(Tree **)target = value;
    return expect_collection(reader, value, TREE_MAP) &&
           (value->count || BLAME(value, reader->error, "sets nothing"));
}

static bool apply(Script *script, const Field *fields, const char *key, Tree *value, void *target) {
    Reader *reader = script->reader;
    const Field *field = fields_find(reader, fields, key, value);
    if (!field)
        return false;
    if (!field->scriptable)
        return BLAME(value, reader->error, "`%s` cannot change during a run", key);
    return field->read(reader, field, value, (char *)target + field->member.offset);
}

static bool change_actor(Script *script, unsigned index, const char *key, Tree *value) {
    ActorSpec *actor = &script->actors[index];
    if (!apply(script, actor_fields(actor->role), key, value, actor))
        return false;
    if (++script->changes > CHANGE_LIMIT)
        return BLAME(value, script->reader->error, "more than the limit of %d changes",
                     CHANGE_LIMIT);
    *APPEND(script->step->changes) =
        (Change){index, *actor, strcmp(key, "at") == 0, strcmp(key, "waypoints") == 0};
    return true;
}

static bool change_entry(Script *script, Role role, const char *name, const char *key,
                         Tree *value) {
    size_t count = script->reader->scenario->actors.count;
    unsigned first;
    if (!find_entry(script->reader, name, &role, value, &first))
        return false;
    for (unsigned i = first; i < count && script->actors[i].first_of_entry == first; i++)
        if (!change_actor(script, i, key, value))
            return false;
    return true;
}

static bool change_role(Script *script, Role role, const char *key, Tree *value) {
    size_t before = script->changes;
    for (unsigned i = 0; i < script->reader->scenario->actors.count; i++)
        if (script->actors[i].role == role && !change_actor(script, i, key, value))
            return false;
    return script->changes > before || BLAME(value, script->reader->error, "`*` matches nothing");
}

static void describe(Script *script, const char *path, const Tree *value) {
    enum { LONGEST = 200 };
    Arena *memory = &script->reader->scenario->memory;
    const char *before = script->step->description;
    if (strlen(before) < LONGEST)
        script->step->description =
            arena_format(memory, "%s%s%s%s%s", before, *before ? ", " : "", path,
                         value->text ? " = " : "", value->text ? value->text : "");
}

static bool change(Script *script, const char *path, Tree *value) {
    Arena *memory = &script->reader->scenario->memory;
    if (value->kind == TREE_MAP && value->count) {
        EACH_CHILD (child, value)
            if (!change(script,
                        *path ? arena_format(memory, "%s.%s", path, child->key) : child->key,
                        child))
                return false;
        return true;
    }
    describe(script, path, value);
    char *rest = arena_format(memory, "%s", path);
    const char *section = strsep(&rest, "."), *name = strsep(&rest, "."), *key = strsep(&rest, ".");
    if (strcmp(section, "sea") == 0 && name && !key)
        return apply(script, sea_fields, name, value, &script->sea);
    for (Role role = ROLE__PRIMARY; role <= ROLE__MODEM; role++) {
        if (strcmp(section, role_section(role)) != 0 || !name || !key ||
            (rest && value->kind == TREE_MAP))
            continue;
        if (rest)
            return BLAME(value, script->reader->error, "cannot change during a run");
        return is_wildcard(name) ? change_role(script, role, key, value)
                                 : change_entry(script, role, name, key, value);
    }
    return BLAME(value, script->reader->error,
                 "cannot change during a run; a script sets keys of `sea` and of actors, such as "
                 "sea.wind or jammers.NAME.strategy");
}

static int compare_lines(const void *left, const void *right) {
    const Line *a = left, *b = right;
    return a->slot != b->slot ? (a->slot > b->slot) - (a->slot < b->slot)
                              : (a->order > b->order) - (a->order < b->order);
}

static bool read_lines(Reader *reader, Tree *list, Line *lines) {
    static const Field fields[] = {
        {"slot", read_whole, MEMBER(Line, slot), .most = SLOT_LIMIT, .required = true},
        {"set", read_set, MEMBER(Line, set), .required = true},
        {0},
    };
    int64_t slots = reader->scenario->timing.slots;
    size_t count = 0;
    EACH_CHILD (item, list) {
        Line *line = &lines[count];
        line->order = count++;
        if (!fields_read(reader, fields, item, line))
            return false;
        if (line->slot >= slots)
            return BLAME(tree_get(item, "slot"), reader->error,
                         "%ld is past the end; the last slot is %ld", (long)line->slot,
                         (long)slots - 1);
    }
    qsort(lines, count, sizeof *lines, compare_lines);
    return true;
}

bool read_script(Reader *reader) {
    Scenario *scenario = reader->scenario;
    Tree *list = tree_get(scenario->resolved, "script");
    if (!list)
        return true;
    if (!expect_collection(reader, list, TREE_LIST))
        return false;
    if (list->count > STEP_LIMIT)
        return BLAME(list, reader->error, "more than the limit of %d steps", STEP_LIMIT);
    Line *lines = ARENA_ARRAY(&scenario->memory, Line, list->count);
    if (!read_lines(reader, list, lines))
        return false;

    Script script = {reader, scenario->sea,
                     duplicate(scenario->actors.items, scenario->actors.count * sizeof(ActorSpec))};
    bool read = true;
    for (size_t i = 0; read && i < list->count; i++) {
        if (!script.step || script.step->slot != lines[i].slot) {
            script.step = APPEND(scenario->script);
            *script.step = (Step){.slot = lines[i].slot, .description = ""};
        }
        read = change(&script, "", lines[i].set);
        script.step->sea = script.sea;
    }
    free(script.actors);
    return read;
}
