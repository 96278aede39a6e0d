#include "channel-emu/server/endings.h"

static unsigned played_by(const Runners *runners, const Runner *runner) {
    return scenario_find(runners->run->scenario, runner->program->plays);
}

// NULL until it has ended.
static const json_t *outcome_of(const Runners *runners, const Runner *runner) {
    return json_object_get(runners->run->outcomes, runner->program->name);
}

bool programs_are_done(const Runners *runners, const Roster *roster) {
    bool led = any_program_leads(runners->run->scenario->programs), any = false;
    EACH (runner, *runners) {
        if (runner->program->background || (led && runner->program->plays))
            continue;
        const json_t *outcome = outcome_of(runners, runner);
        if (!outcome || (!led && (json_is_true(json_object_get(outcome, "failed")) ||
                                  !roster->peers[played_by(runners, runner)].turn)))
            return false;
        any = true;
    }
    return any;
}

bool programs_lose_actors(const Runners *runners, Roster *roster, Error *error) {
    EACH (runner, *runners) {
        const json_t *outcome = outcome_of(runners, runner);
        if (!runner->program->plays || !outcome)
            continue;
        char *cause = text_format("lost its program `%s`, which %s", runner->program->name,
                                  json_string_value(json_object_get(outcome, "ending")));
        bool goes_on = roster_lose(roster, played_by(runners, runner), cause, error);
        free(cause);
        if (!goes_on)
            return false;
    }
    return true;
}

void programs_ask_to_end(Runners *runners, Roster *roster, bool complete, const char *failure) {
    const char *overrun = complete ? "was still running when the slots ran out"
                                   : "was still running when the run ended early";
    EACH (runner, *runners) {
        const ProgramSpec *program = runner->program;
        if (program->plays && roster->peers[played_by(runners, runner)].state == PEER_JOINED)
            roster_dismiss(roster, played_by(runners, runner), failure);
        else
            runner_stop(runners, runner, program_leads(program) ? overrun : NULL);
    }
}
