// `script`: timed changes, worked out in full at load so that none can fail during a run.
#include "lib/scenario/script.h"

#include "lib/scenario/reading/reading.h"

static bool read_set(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    *(Tree **)target = value;
    return expect_collection(reader, value, TREE_MAP) &&
           (value->count || BLAME(value, reader->error, "sets nothing"));
}

static int compare_lines(const void *left, const void *right) {
    const ScriptLine *a = left, *b = right;
    return a->time_ns != b->time_ns ? (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns)
           : a->live != b->live     ? a->live - b->live
                                    : (a->order > b->order) - (a->order < b->order);
}

static bool read_lines(Reader *reader, Tree *list, ScriptLine *lines) {
    static const Field fields[] = {
        {"slot", read_whole, MEMBER(ScriptLine, cue.slot), .most = SLOT_LIMIT},
        {"time", read_duration, MEMBER(ScriptLine, cue.time_ns), .most = 2e9},
        {"set", read_set, MEMBER(ScriptLine, set), .required = true},
        {"live", read_flag, MEMBER(ScriptLine, live)},
        {0},
    };
    size_t count = 0, foreseen = 0;
    EACH_CHILD (item, list) {
        ScriptLine *line = &lines[count];
        *line = (ScriptLine){{UNSET, UNSET}, .order = count++};
        if (!fields_read(reader, fields, item, line))
            return false;
        if ((line->cue.slot == UNSET) == (line->cue.time_ns == UNSET))
            return BLAME(item, reader->error, "needs the key `slot` or `time`, and not both");
        scenario_of(reader)->counts_slots |= line->cue.slot != UNSET;
        foreseen += !line->live;
        if (foreseen > STEP_LIMIT)
            return BLAME(list, reader->error, "more than the limit of %d steps", STEP_LIMIT);
    }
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
        if (!step || step->time_ns != line->time_ns) {
            step = APPEND(*steps);
            *step = (Step){line->cue, line->time_ns, .description = ""};
        }
        const ScriptLine *next = line + 1;
        bool ends_step =
            next == lines.items + lines.count || next->time_ns != line->time_ns || next->live;
        if (!change_apply(reader, situation, "", line->set, step) ||
            (ends_step && !script_check_step(reader, situation, step, line->set)))
            return false;
    }
    return true;
}

static void order_lines(Scenario *scenario, int64_t slot_ns) {
    EACH (line, scenario->lines)
        line->time_ns = cue_time_ns(scenario, line->cue, slot_ns);
    if (scenario->lines.count)
        qsort(scenario->lines.items, scenario->lines.count, sizeof(ScriptLine), compare_lines);
}

static bool work_out_steps(Reader *reader) {
    Scenario *scenario = scenario_of(reader);
    EACH (step, scenario->script)
        free(step->changes.items);
    scenario->script.count = 0;
    Situation situation = situation_at_start(scenario);
    bool works = script_work_out(reader, &situation, scenario->lines, &scenario->script);
    free(situation.actors);
    return works;
}

static bool has_cue(const Scenario *scenario, bool by_slot) {
    EACH (line, scenario->lines)
        if (!line->live && (line->cue.slot != UNSET) == by_slot)
            return true;
    return false;
}

// The slot follows from the script, so it is not known yet. Any will do to put lines of one kind
// in order.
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
    order_lines(scenario, has_cue(scenario, true) && has_cue(scenario, false) ? SECOND_NS : 1);
    return work_out_steps(reader);
}

static bool check_line(Reader *reader, const ScriptLine *line) {
    const Scenario *scenario = scenario_of(reader);
    const Timing *timing = &scenario->timing;
    int64_t length_ns = scenario_length_ns(scenario, timing->slot_ns);
    if (line->cue.slot >= timing->slots)
        return BLAME(tree_get(line->set->parent, "slot"), reader->error,
                     "%ld is past the end; the last slot is %ld", (long)line->cue.slot,
                     (long)timing->slots - 1);
    return line->cue.time_ns < length_ns ||
           BLAME(tree_get(line->set->parent, "time"), reader->error,
                 "%g s is past the end; the run lasts %g s", to_seconds(line->cue.time_ns),
                 to_seconds(length_ns));
}

bool time_script(Reader *reader) {
    Scenario *scenario = scenario_of(reader);
    int64_t slot_ns = scenario->timing.slot_ns;
    EACH (line, scenario->lines)
        if (!check_line(reader, line))
            return false;
    order_lines(scenario, slot_ns);
    if (has_cue(scenario, false)) { // its lines may have changed places, or come together
        if (!work_out_steps(reader))
            return false;
        if (has_cue(scenario, true))
            derive_neighbourhoods(scenario);
    }
    EACH (step, scenario->script)
        step->time_ns = cue_time_ns(scenario, step->cue, slot_ns);
    return true;
}
