// `expect`: bounds on metrics. Whether a metric exists is for the emulator's summary to say.
#include "lib/scenario/reading/reading.h"

#include <float.h>

static bool read_range(Reader *reader, const Field *field, Tree *value, void *target) {
    Expectation *expectation = target;
    Scenario *scenario = scenario_of(reader);
    if (!scenario->is_timed)
        return true;
    bool counts_slots = field->unit == UNIT_NONE;
    double most = counts_slots ? (double)scenario->timing.slots
                               : to_seconds(scenario_length_ns(scenario, scenario->timing.slot_ns));
    if (expectation->to.time_ns != UNSET)
        return BLAME(value, reader->error, "an expectation has either `slots` or `during`");
    if (value->kind != TREE_LIST || value->count != 2)
        return BLAME(value, reader->error, "a range of %s is [from, to)",
                     counts_slots ? "slots" : "time");
    Cue *ends[] = {&expectation->from, &expectation->to};
    for (size_t i = 0; i < COUNT(ends); i++) {
        *ends[i] = (Cue){UNSET};
        if (!(counts_slots ? read_whole : read_duration)(
                reader, &(Field){.most = most}, i ? value->last : value->first,
                counts_slots ? &ends[i]->slot : &ends[i]->time_ns))
            return false;
    }
    Interval range = expectation_range(scenario, expectation);
    return range.start_ns < range.end_ns ||
           BLAME(value, reader->error, "the range is empty, so there is nothing to measure");
}

static const Field attack_fields[] = {
    {"budget", read_number, MEMBER(AttackSpec, budget_db), NULL, UNIT_SOURCE_LEVEL, 60, 240},
    {"standoff", read_number, MEMBER(AttackSpec, standoff_m), NULL, UNIT_METRE, 1, 1e5,
     .required = true},
    {"runs", read_whole, MEMBER(AttackSpec, runs), "200", UNIT_NONE, ATTACK_LEAST_RUNS,
     ATTACK_RUN_LIMIT},
    {0},
};

static const Field expectation_fields[] = {
    {"metric", read_text, MEMBER(Expectation, metric), .required = true},
    {"min", read_number, MEMBER(Expectation, min), NULL, UNIT_SHARE, -DBL_MAX, DBL_MAX},
    {"max", read_number, MEMBER(Expectation, max), NULL, UNIT_SHARE, -DBL_MAX, DBL_MAX},
    {"slots", read_range},
    {"during", read_range, .unit = UNIT_SECOND},
    {"seeds", read_whole, MEMBER(Expectation, seeds), NULL, UNIT_NONE, 1, 10000},
    {"attack", read_section, MEMBER(Expectation, attack), .fields = attack_fields},
    {0},
};

// Adds one for each entry of the section, if its metric is SECTION.*.NAME.
static bool add_expectation(Reader *reader, Expectation expectation) {
    Scenario *scenario = scenario_of(reader);
    const char *pattern = expectation.metric, *wildcard = strstr(pattern, ".*.");
    if (!wildcard) {
        *APPEND(scenario->expectations) = expectation;
        return true;
    }
    const char *section =
        arena_format(&scenario->memory, "%.*s", (int)(wildcard - pattern), pattern);
    size_t before = scenario->expectations.count;
    EACH (actor, scenario->actors) {
        if (actor != &scenario->actors.items[actor->first_of_entry] ||
            strcmp(role_section(actor->role), section) != 0)
            continue;
        expectation.metric = arena_format(&scenario->memory, "%s.%s.%.200s", section, actor->entry,
                                          wildcard + strlen(".*."));
        *APPEND(scenario->expectations) = expectation;
    }
    return scenario->expectations.count > before ||
           BLAME(tree_get(expectation.source, "metric"), reader->error, "`*` matches nothing");
}

bool read_expectations(Reader *reader) {
    Scenario *scenario = scenario_of(reader);
    Tree *list = tree_get(scenario->resolved, "expect");
    scenario->expectations.count = scenario->attacks.count = 0;
    if (!list)
        return true;
    if (!expect_collection(reader, list, TREE_LIST))
        return false;
    EACH_CHILD (item, list) {
        Expectation expectation = {
            .min = NAN, .max = NAN, .to = {UNSET, UNSET}, .seeds = 1, item, {.budget_db = NAN}};
        if (!fields_read(reader, expectation_fields, item, &expectation))
            return false;
        if (isnan(expectation.min) && isnan(expectation.max))
            return BLAME(item, reader->error, "needs `min`, `max` or both");
        if (expectation.min > expectation.max)
            return BLAME(item, reader->error, "`min` is above `max`");
        if (expectation.attack.runs && (expectation.to.time_ns != UNSET || expectation.seeds > 1))
            return BLAME(item, reader->error,
                         "an `attack` is on the whole run, and takes its own seeds");
        expectation.attack.metric = expectation.metric;
        if (expectation.attack.runs)
            *APPEND(scenario->attacks) = expectation;
        else if (!add_expectation(reader, expectation))
            return false;
        if (scenario->expectations.count > EXPECTATION_LIMIT)
            return BLAME(list, reader->error, "more than the limit of %d expectations",
                         EXPECTATION_LIMIT);
    }
    return true;
}
