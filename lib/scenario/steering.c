#include "lib/scenario/steering.h"

#include "lib/core/utf8.h"
#include "lib/phy/grid.h"
#include "lib/scenario/prospect.h"
#include "lib/scenario/script.h"

enum { LISTED_LIMIT = 1000 };

// A live step, or a series of them that only moved actors.
typedef struct {
    int64_t slot, last_slot, steps;
    const char *description; // of the last
    bool only_moves;
} Listed;

struct Steering {
    const Scenario *scenario;
    int64_t slot;           // -1 before the first
    int64_t last_live_slot; // of the scenario's own lines, or -1
    Standing standing;      // at the latest step
    Step step;
    char *waiting; // as a Proposal's text, or NULL
    LIST(Listed) listed;
    Arena memory;
};

Steering *steering_create(const Scenario *scenario) {
    Steering *steering = NEW(Steering);
    *steering = (Steering){scenario, -1, -1, standing_at_start(scenario)};
    EACH (line, scenario->lines)
        if (line->live)
            steering->last_live_slot = line->slot;
    return steering;
}

void steering_destroy(Steering *steering) {
    standing_release(&steering->standing);
    free(steering->step.changes.items);
    free(steering->waiting);
    free(steering->listed.items);
    arena_release(&steering->memory);
    free(steering);
}

static Reader reader_for(const Scenario *scenario, Arena *memory, Error *error) {
    return (Reader){memory, error, scenario->band.channels, .context = (void *)scenario};
}

static void travel(const Scenario *scenario, Mover *mover, int64_t slots) {
    mover_travel(mover, (double)slots * to_seconds(scenario->timing.slot_ns));
}

static bool apply(Reader *reader, Standing *standing, Tree *set, Step *step) {
    size_t first = step->changes.count;
    if (!change_apply(reader, &standing->situation, "", set, step))
        return false;
    for (size_t i = first; i < step->changes.count; i++)
        mover_apply(&standing->movers[step->changes.items[i].actor], &step->changes.items[i]);
    return true;
}

// The set of the next line, if it is of this slot and kind.
static Tree *next_set(Standing *standing, bool live) {
    ScriptLines *ahead = &standing->ahead;
    if (!ahead->count || ahead->items->slot != standing->slot || ahead->items->live != live)
        return NULL;
    ahead->count--;
    return ahead->items++->set;
}

static void take_foreseen(Reader *reader, Standing *standing, Step *step) {
    const Scenario *scenario = reader->context;
    for (size_t i = 0; i < scenario->actors.count; i++)
        travel(scenario, &standing->movers[i], step->slot - standing->slot);
    standing->slot = step->slot;
    standing->situation.changes = 0; // none are kept, so their limit is for one step
    for (Tree *set; (set = next_set(standing, false));)
        apply(reader, standing, set, step); // it was tried at load, and after each live step
}

// Takes the slot's live lines, and then `newest` unless it is NULL.
static bool take_live(Reader *reader, Standing *standing, Tree *newest, Step *step) {
    Standing before = standing_copy(reader->context, standing);
    const Tree *place = newest;
    bool works = true;
    for (Tree *set; works && (set = next_set(standing, true)); place = set)
        works = apply(reader, standing, set, step);
    works = works && (!newest || apply(reader, standing, newest, step)) &&
            script_check_step(reader, &standing->situation, step, place) &&
            prospect_check(reader, &before, standing, step, place);
    standing_release(&before);
    return works;
}

static void list_step(Steering *steering, const Step *step, size_t first_change) {
    Listed next = {step->slot, step->slot, 1, step->description,
                   step->changes.count > first_change};
    for (size_t i = first_change; i < step->changes.count; i++)
        next.only_moves &= step->changes.items[i].moved || step->changes.items[i].is_implied;
    if (steering->listed.count) {
        Listed *last = &steering->listed.items[steering->listed.count - 1];
        if ((last->only_moves && next.only_moves) || steering->listed.count == LISTED_LIMIT) {
            next.slot = last->slot;
            next.steps += last->steps;
            *last = next;
            return;
        }
    }
    *APPEND(steering->listed) = next;
}

static bool take(Steering *steering, Error *error) {
    Reader reader = reader_for(steering->scenario, &steering->memory, error);
    Standing *standing = &steering->standing;
    Step *step = &steering->step;
    *step = (Step){steering->slot, .changes = step->changes, .description = ""};
    step->changes.count = 0;
    take_foreseen(&reader, standing, step);
    if (!steering->waiting && (!standing->ahead.count || standing->ahead.items->slot != step->slot))
        return true;

    const char *foreseen = step->description;
    size_t first_change = step->changes.count;
    step->description = "";
    Tree *newest = steering->waiting ? proposal_set(steering->waiting, reader.memory) : NULL;
    free(steering->waiting);
    steering->waiting = NULL;
    bool works = take_live(&reader, standing, newest, step);
    list_step(steering, step, first_change);
    if (*foreseen)
        step->description = arena_format(reader.memory, "%s, %s", foreseen, step->description);
    return works;
}

const Step *steering_take(Steering *steering, int64_t slot) {
    const ScriptLines *ahead = &steering->standing.ahead;
    steering->slot = slot;
    if (!steering->waiting && (!ahead->count || ahead->items->slot != slot))
        return NULL;
    take(steering, &(Error){0}); // it has been rehearsed, or proposed
    return &steering->step;
}

bool steering_rehearse(const Scenario *scenario, Error *error) {
    Steering *steering = steering_create(scenario);
    bool works = true;
    while (works && steering->slot < steering->last_live_slot) {
        steering->slot = steering->standing.ahead.items->slot;
        works = take(steering, error);
    }
    steering_destroy(steering);
    return works;
}

static bool check_slot(const Steering *steering, int64_t slot, Error *error) {
    if (slot <= steering->last_live_slot)
        return FAIL(error, STATUS_BAD_INPUT,
                    PROPOSAL_ORIGIN ": the run repeats the live steps of its script until slot %ld",
                    (long)steering->last_live_slot);
    return slot < scenario_slots(steering->scenario) ||
           FAIL(error, STATUS_BAD_INPUT, PROPOSAL_ORIGIN ": the run is in its last slot");
}

bool steering_propose(const Steering *steering, json_t *settings, Proposal *proposal,
                      Error *error) {
    *proposal = (Proposal){steering->slot + 1};
    Tree *set = check_slot(steering, proposal->slot, error)
                    ? proposal_draft(proposal, steering->waiting, settings, error)
                    : NULL;
    if (!set)
        return false;
    Reader reader = reader_for(steering->scenario, &proposal->memory, error);
    Standing standing = standing_copy(steering->scenario, &steering->standing);
    Step step = {proposal->slot, .description = ""};
    take_foreseen(&reader, &standing, &step);
    reader.warnings = &proposal->warnings;
    bool works = take_live(&reader, &standing, set, &step);
    if (works)
        proposal_write(proposal, set);
    free(step.changes.items);
    standing_release(&standing);
    return works;
}

void steering_accept(Steering *steering, const Proposal *proposal) {
    free(steering->waiting);
    steering->waiting = text_format("%s", proposal->text);
}

const Sea *steering_sea(const Steering *steering) {
    return &steering->standing.situation.sea;
}

const ActorSpec *steering_actor(const Steering *steering, unsigned actor) {
    return &steering->standing.situation.actors[actor];
}

Positions steering_route(const Steering *steering, unsigned actor) {
    Mover mover = steering->standing.movers[actor];
    travel(steering->scenario, &mover, later(0, steering->slot - steering->standing.slot));
    return mover.route;
}

static json_t *step_json(int64_t slot, const char *description) {
    return json_pack("{s:I,s:o}", "slot", (json_int_t)slot, "change", utf8_json(description));
}

static json_t *listed_json(const Listed *listed) {
    json_t *json = step_json(listed->slot, listed->description);
    json_object_update_new(json, json_pack("{s:b,s:I,s:I}", "live", true, "steps",
                                           (json_int_t)listed->steps, "last_slot",
                                           (json_int_t)listed->last_slot));
    return json;
}

json_t *steering_script_json(const Steering *steering) {
    json_t *script = json_array();
    size_t live = 0;
    EACH (step, steering->scenario->script) {
        while (live < steering->listed.count && steering->listed.items[live].slot < step->slot)
            json_array_append_new(script, listed_json(&steering->listed.items[live++]));
        json_array_append_new(script, step_json(step->slot, step->description));
    }
    while (live < steering->listed.count)
        json_array_append_new(script, listed_json(&steering->listed.items[live++]));
    return script;
}
