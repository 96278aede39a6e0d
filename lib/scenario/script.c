// `script`: timed changes, worked out in full at load so that none can fail during a run.
#include "lib/scenario/script.h"

#include "lib/scenario/reading.h"

static bool read_set(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    *(Tree **)target = value;
    return expect_collection(reader, value, TREE_MAP) &&
           (value->count || BLAME(value, reader->error, "sets nothing"));
}

static int compare_lines(const void *left, const void *right) {
    const ScriptLine *a = left, *b = right;
    return a->slot != b->slot   ? (a->slot > b->slot) - (a->slot < b->slot)
           : a->live != b->live ? a->live - b->live
                                : (a->order > b->order) - (a->order < b->order);
}

static bool read_lines(Reader *reader, Tree *list, ScriptLine *lines) {
    static const Field fields[] = {
        {"slot", read_whole, MEMBER(ScriptLine, slot), .most = SLOT_LIMIT, .required = true},
        {"set", read_set, MEMBER(ScriptLine, set), .required = true},
        {"live", read_flag, MEMBER(ScriptLine, live)},
        {0},
    };
    int64_t slots = scenario_of(reader)->timing.slots;
    size_t count = 0, foreseen = 0;
    EACH_CHILD (item, list) {
        ScriptLine *line = &lines[count];
        line->order = count++;
        if (!fields_read(reader, fields, item, line))
            return false;
        foreseen += !line->live;
        if (foreseen > STEP_LIMIT)
            return BLAME(list, reader->error, "more than the limit of %d steps", STEP_LIMIT);
        if (line->slot >= slots)
            return BLAME(tree_get(item, "slot"), reader->error,
                         "%ld is past the end; the last slot is %ld", (long)line->slot,
                         (long)slots - 1);
    }
    qsort(lines, count, sizeof *lines, compare_lines);
    return true;
}

bool script_check_step(Reader *reader, const Situation *situation, const Step *step,
                       const Tree *place) {
    EACH (change, step->changes)
        if (!kind_check(reader, &situation->actors[change->actor], place))
            return false;
    return check_aim(reader, step, place);
}

bool script_work_out(Reader *reader, Situation *situation, ScriptLines lines, Steps *steps) {
    Step *step = NULL;
    EACH (line, lines) {
        if (line->live)
            continue;
        if (!step || step->slot != line->slot) {
            step = APPEND(*steps);
            *step = (Step){.slot = line->slot, .description = ""};
        }
        const ScriptLine *next = line + 1;
        bool ends_step =
            next == lines.items + lines.count || next->slot != line->slot || next->live;
        if (!change_apply(reader, situation, "", line->set, step) ||
            (ends_step && !script_check_step(reader, situation, step, line->set)))
            return false;
    }
    return true;
}

bool read_script(Reader *reader) {
    Scenario *scenario = scenario_of(reader);
    Tree *list = tree_get(scenario->resolved, "script");
    if (!list)
        return true;
    if (!expect_collection(reader, list, TREE_LIST))
        return false;
    scenario->lines =
        (ScriptLines){ARENA_ARRAY(&scenario->memory, ScriptLine, list->count), list->count};
    if (!read_lines(reader, list, scenario->lines.items))
        return false;
    Situation situation = situation_at_start(scenario);
    bool read = script_work_out(reader, &situation, scenario->lines, &scenario->script);
    free(situation.actors);
    return read;
}
