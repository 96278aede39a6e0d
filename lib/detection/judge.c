#include "lib/detection/judge.h"

#include "lib/core/memory.h"
#include "lib/detection/history.h"
#include "lib/detection/lineup.h"
#include "lib/signals/window.h"

struct Judge {
    Tuning tuning;
    Brief brief;
    EventTracker *tracker;
    History *history;
    Background *background;
    float *suspicions;
    Change *changes;
    Lineup *lineups;
};

Judge *judge_create(const Tuning *tuning, Brief brief, EventTracker *tracker) {
    Judge *judge = NEW(Judge);
    *judge = (Judge){*tuning,
                     brief,
                     tracker,
                     history_create(tuning->subbands),
                     background_create(tuning),
                     NEW_ARRAY(float, tuning->subbands),
                     NEW_ARRAY(Change, tuning->subbands),
                     NEW_ARRAY(Lineup, tuning->subbands)};
    return judge;
}

void judge_destroy(Judge *judge) {
    if (!judge)
        return;
    history_destroy(judge->history);
    background_destroy(judge->background);
    free(judge->suspicions);
    free(judge->changes);
    free(judge->lineups);
    free(judge);
}

// A flood that was seen by itself is no skirt of a sound that comes later.
static bool is_flooded(const Judge *judge, unsigned subband) {
    if (subband >= judge->tuning.subbands || !judge->changes[subband].is_flooded)
        return false;
    const Suspect *wide = &judge->lineups[subband].suspects[WIDE_SUSPECT];
    return !judge->changes[subband].is_skirt ||
           (wide->evidence > 0 && suspect_is_bursting(wide, &judge->tuning));
}

static bool is_widely_flooded(const Judge *judge, unsigned subband) {
    return is_flooded(judge, subband) &&
           (is_flooded(judge, subband - 1) || is_flooded(judge, subband + 1));
}

// A signal may fill one sub-band too, but then the net sees more in it than noise.
static bool is_barrage(const Judge *judge, unsigned subband, Verdict verdict) {
    if (judge->lineups[subband].suspects[WIDE_SUSPECT].is_convicted)
        return judge->changes[subband].is_flooded;
    return is_widely_flooded(judge, subband) ||
           (is_flooded(judge, subband) &&
            (verdict == VERDICT__EMPTY || verdict_is_illicit(verdict)));
}

static void move_belief(Belief *belief, Verdict from, Verdict to) {
    belief->of[to] += belief->of[from];
    belief->of[from] = 0;
}

// The net knows nothing of levels, so it calls any even noise empty.
static void heed_change(const Judge *judge, const Sighting *sighting, Belief *belief) {
    unsigned subband = sighting->subband;
    bool is_known = judge->lineups[subband].suspects[WIDE_SUSPECT].is_convicted;
    if (sighting->is_barrage &&
        (is_known || (is_widely_flooded(judge, subband) && sound_is_even(&belief->sound)))) {
        for (Verdict verdict = 0; (int)verdict < VERDICT_COUNT; verdict++)
            if (!verdict_is_illicit(verdict))
                move_belief(belief, verdict, with_jammer(verdict));
    } else if (judge->changes[subband].is_louder && belief_verdict(belief) == VERDICT__EMPTY) {
        move_belief(belief, VERDICT__EMPTY, VERDICT__OTHER);
    }
}

// Of a suspect that was seen in this window.
static void try_suspect(Judge *judge, unsigned subband, Suspect *suspect) {
    const Tuning *tuning = &judge->tuning;
    if (judge->brief.is_learning)
        normal_learn(judge->brief.normal, tuning, suspect);
    if (!suspect->is_convicted && !suspect_is_proven(suspect, tuning))
        return;
    if (suspect->usual.kind == KIND_WIDE)
        background_hold(judge->background, subband);
    if (!suspect->is_convicted &&
        (judge->brief.is_learning || normal_excuses(judge->brief.normal, tuning, suspect)))
        suspect->first = suspect->spell.first;
    else
        suspect->is_convicted = true;
}

static void hear_subband(Judge *judge, int64_t window, unsigned subband, Belief *belief) {
    Sighting sighting = {window,
                         subband,
                         belief,
                         judge->suspicions[subband],
                         judge->changes[subband].usual_db,
                         is_barrage(judge, subband, belief_verdict(belief))};
    Suspect *suspects = judge->lineups[subband].suspects;
    lineup_update(&judge->lineups[subband], &judge->tuning, &sighting);
    Jamming jamming = {.first = INT64_MAX};
    for (Suspect *suspect = suspects; suspect < suspects + SUSPECT_LIMIT; suspect++) {
        if (suspect_is_seen(suspect, window))
            try_suspect(judge, subband, suspect);
        if (!suspect->is_convicted)
            continue;
        jamming.is_under_way = true;
        jamming.is_heard |= suspect->last == window;
        jamming.first = suspect->first < jamming.first ? suspect->first : jamming.first;
    }
    Belief revised = *belief;
    heed_change(judge, &sighting, &revised);
    event_tracker_add_judged(judge->tracker, window, subband, &revised, jamming);
    if (judge->brief.heeds_levels)
        *belief = revised;
}

void judge_hear(Judge *judge, int64_t window, Belief *beliefs) {
    for (unsigned subband = 0; subband < judge->tuning.subbands; subband++)
        judge->suspicions[subband] = belief_in_jammer(&beliefs[subband]);
    history_revise(judge->history, beliefs);
    background_compare(judge->background, beliefs, judge->changes);
    for (unsigned subband = 0; subband < judge->tuning.subbands; subband++)
        hear_subband(judge, window, subband, &beliefs[subband]);
}
