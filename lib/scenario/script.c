// `script`: timed changes, worked out in full at load so that none can fail during a run.
#include "lib/scenario/reading.h"

#include "lib/scenario/change.h"

typedef struct {
    int64_t slot;
    Tree *set;
    size_t order;
} Line;

static bool read_set(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    *(Tree **)target = value;
    return expect_collection(reader, value, TREE_MAP) &&
           (value->count || BLAME(value, reader->error, "sets nothing"));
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
    int64_t slots = scenario_of(reader)->timing.slots;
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
    Scenario *scenario = scenario_of(reader);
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

    Situation situation = situation_at_start(scenario);
    Step *step = NULL;
    bool read = true;
    for (size_t i = 0; read && i < list->count; i++) {
        if (!step || step->slot != lines[i].slot) {
            step = APPEND(scenario->script);
            *step = (Step){.slot = lines[i].slot, .description = ""};
        }
        read = change_apply(reader, &situation, "", lines[i].set, step);
        // A step may pass through a state that could not run, but must not end in one.
        if (i + 1 == list->count || lines[i + 1].slot != step->slot)
            EACH (change, step->changes)
                read = read && kind_check(reader, &situation.actors[change->actor], lines[i].set);
    }
    free(situation.actors);
    return read;
}
