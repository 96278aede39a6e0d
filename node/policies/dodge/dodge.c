#include "node/policies/dodge/dodge.h"

#include "lib/learning/fading.h"
#include "lib/learning/ranking.h"
#include "node/policies/dodge/mirror.h"
#include "node/policies/dodge/outlook.h"
#include "node/policies/dodge/threat.h"
#include "node/policies/dodge/witness.h"

enum {
    SURVEY_DWELL = 50,    // slots on each channel in turn, in the warm-up
    CHOICES_A_BATCH = 16, // forgetting is slow, so it need not be done each time
    LONGEST_GAP = 256,    // after so many skipped slots, more change next to nothing
};

// A jammer that foresees the best channel takes every frame, so it can hedge among several.
typedef enum { BOLD, HEDGING, STANCES } Stance;

// How fast a stance's Ack rate moves with each frame.
static const float active_rate = 0.02f, resting_rates[STANCES] = {0.0003f, 0.0012f};
static const float hedge_yield = 0.27f; // what a hedge is sure of, as a share of the best channel
static const double plan_doubt = 0.2;

struct Dodge {
    unsigned channels;
    int64_t slot, choices;
    Outlook *outlooks;
    ClueTracker *clue_tracker;
    Mirror *mirror;
    Threat *threat;
    LIST(Witness) witnesses;
    float ack_rates[STANCES];
    bool plans_ahead;

    // Of the latest choice.
    Stance stance;
    Clues clues;
    float best_clear;
    double *scores;
};

Dodge *dodge_create(unsigned channels) {
    Dodge *dodge = NEW(Dodge);
    *dodge = (Dodge){channels,
                     .slot = INT32_MIN,
                     .outlooks = NEW_ARRAY(Outlook, channels),
                     .clue_tracker = clues_create(channels),
                     .mirror = mirror_create(channels),
                     .threat = threat_create(channels),
                     .ack_rates[BOLD] = 1,
                     .scores = NEW_ARRAY(double, channels)};
    for (unsigned k = 0; k < channels; k++)
        dodge->outlooks[k] = outlook_start();
    return dodge;
}

void dodge_destroy(Dodge *dodge) {
    EACH (witness, dodge->witnesses)
        free(witness->name);
    free(dodge->witnesses.items);
    threat_destroy(dodge->threat);
    mirror_destroy(dodge->mirror);
    clues_destroy(dodge->clue_tracker);
    free(dodge->outlooks);
    free(dodge->scores);
    free(dodge);
}

// ---- Choosing ----

static void advance(Dodge *dodge, int64_t slot) {
    for (int64_t steps = earlier(slot - dodge->slot, LONGEST_GAP); steps > 0; steps--)
        for (unsigned k = 0; k < dodge->channels; k++)
            outlook_advance(&dodge->outlooks[k]);
    dodge->slot = slot;
    if (++dodge->choices % CHOICES_A_BATCH)
        return;
    for (unsigned k = 0; k < dodge->channels; k++)
        outlook_age(&dodge->outlooks[k], CHOICES_A_BATCH);
}

static Shortlist take_best(double *scores, unsigned channels, unsigned count) {
    Shortlist shortlist = {earlier(count, channels)};
    for (unsigned i = 0; i < shortlist.count; i++) {
        shortlist.channels[i] = ranked(scores, channels, 0);
        scores[shortlist.channels[i]] = -1;
    }
    return shortlist;
}

Shortlist dodge_shortlist(Dodge *dodge, int64_t slot, const double *gains) {
    unsigned channels = dodge->channels;
    advance(dodge, slot);
    if (slot < 0)
        return (Shortlist){1, {(-slot - 1) / SURVEY_DWELL % channels}};

    double *scores = dodge->scores;
    for (unsigned k = 0; k < channels; k++)
        scores[k] = outlook_clear(&dodge->outlooks[k]);
    unsigned clearest = ranked(scores, channels, 0);
    dodge->best_clear = (float)scores[clearest];
    clues_for_slot(dodge->clue_tracker, slot, clearest, &dodge->clues);
    mirror_reflect(dodge->mirror, slot, &dodge->clues);
    const float *odds = threat_assess(dodge->threat, &dodge->clues);

    // A hedge ignores the odds: a jammer that follows the choice makes nonsense of them.
    dodge->stance = dodge->ack_rates[HEDGING] > dodge->ack_rates[BOLD] ? HEDGING : BOLD;
    for (unsigned k = 0; k < channels; k++) {
        scores[k] = (scores[k] + outlook_lesson(&dodge->outlooks[k])) * (gains ? gains[k] : 1);
        if (dodge->stance == BOLD)
            scores[k] /= 1 + odds[k];
    }
    return take_best(scores, channels, dodge->stance == BOLD ? 1 : SHORTLIST_LIMIT);
}

void dodge_plan(Dodge *dodge, unsigned channel, const double *gains, Random *luck,
                uint8_t itinerary[ITINERARY_SLOTS]) {
    unsigned channels = dodge->channels;
    dodge->plans_ahead = true;
    Outlook *outlooks = duplicate(dodge->outlooks, channels * sizeof *outlooks);
    outlook_read(&outlooks[channel], (Observation){false, 0, {1, 0.001f}});
    for (unsigned ahead = 1; ahead <= ITINERARY_SLOTS; ahead++) {
        Clues clues = clues_foresee(dodge->clue_tracker, &dodge->clues, channel, ahead);
        const float *odds = threat_assess(dodge->threat, &clues);
        for (unsigned k = 0; k < channels; k++) {
            outlook_advance(&outlooks[k]);
            dodge->scores[k] = (outlook_clear(&outlooks[k]) + outlook_lesson(&outlooks[k])) *
                               (gains ? gains[k] : 1) / (1 + odds[k]) *
                               random_between(luck, 1 - plan_doubt, 1);
        }
        unsigned best = itinerary[ahead - 1] = ranked(dodge->scores, channels, 0);
        outlook_read(&outlooks[best], (Observation){true, 0, {1, 1}});
    }
    threat_assess(dodge->threat, &dodge->clues);
    free(outlooks);
}

// ---- Learning ----

// The resting stance's rate creeps toward what it might hope for, so that it gets another try.
static void judge_stance(Dodge *dodge, float ack_rate) {
    float *rates = dodge->ack_rates;
    fade(&rates[dodge->stance], ack_rate, active_rate);
    if (dodge->stance == BOLD)
        fade(&rates[HEDGING], hedge_yield * dodge->best_clear, resting_rates[HEDGING]);
    else
        fade(&rates[BOLD], dodge->best_clear, resting_rates[BOLD]);
}

static void note_frame(Dodge *dodge, unsigned channel, Forecast forecast, Outcome outcome) {
    bool acked = outcome == OUTCOME_ACKED;
    // Silent slots count through their chance, or they would swamp a node with little to send.
    judge_stance(dodge, acked ? forecast.reads_idle * (1 - chance_masked(forecast.strikes)) : 0);
    // With some suspicion added, or a jammer that no clue foretells would leave no trace.
    fade(&forecast.strikes.open, 1 - forecast.strikes.disguised, 0.1f);
    float jammed = blame_strikes(forecast, outcome).open;
    clues_note_frame(dodge->clue_tracker, channel, acked, jammed);
    // The mirror sees only the slot at hand, whose channel a plan has already fixed.
    if (!dodge->plans_ahead)
        mirror_note_frame(dodge->mirror, channel, acked, jammed);
}

// Of what followed the reading, with no primary and with one.
static Likelihoods sequel(Strikes strikes, Outcome outcome) {
    const float survives_primary = 0.001f;
    float jammed = strikes.open / (1 - chance_masked(strikes));
    return outcome == OUTCOME_ACKED    ? (Likelihoods){1 - jammed, survives_primary}
           : outcome == OUTCOME_FAILED ? (Likelihoods){jammed, 1}
                                       : (Likelihoods){1, 1};
}

void dodge_learn(Dodge *dodge, unsigned channel, Outcome outcome) {
    Outlook *outlook = &dodge->outlooks[channel];
    Forecast forecast = {outlook_clear(outlook), outlook_reads_idle(outlook)};
    if (dodge->slot >= 0) { // nobody jams in the warm-up
        forecast.strikes = threat_strikes(dodge->threat, channel);
        threat_learn(dodge->threat, &dodge->clues, channel, forecast, outcome);
    }
    if (outcome_has_frame(outcome))
        note_frame(dodge, channel, forecast, outcome);
    outlook_read(outlook, (Observation){outcome == OUTCOME_SILENT, chance_masked(forecast.strikes),
                                        sequel(forecast.strikes, outcome)});
}

// ---- Hearing sniffers ----

static Witness *witness_named(Dodge *dodge, const char *name) {
    EACH (witness, dodge->witnesses)
        if (strcmp(witness->name, name) == 0)
            return witness;
    Witness *witness = APPEND(dodge->witnesses);
    *witness = (Witness){text_format("%s", name), .slot = INT64_MIN};
    return witness;
}

static Circumstance circumstance(int sent, int channel) {
    return sent == NO_CHANNEL         ? WHILE_SILENT
           : abs(channel - sent) == 1 ? BESIDE_FRAME
                                      : WHILE_SENDING;
}

// A late report is taken as one on the latest slot. Its witness learns that it says less.
void dodge_hear(Dodge *dodge, const Verdicts *verdicts) {
    Witness *witness = witness_named(dodge, verdicts->sniffer);
    int64_t age = dodge->slot - verdicts->slot;
    if (verdicts->slot <= witness->slot || age < 0 || age >= SLOTS_RECALLED)
        return;
    witness->slot = verdicts->slot;
    int sent = clues_sent(dodge->clue_tracker, age);
    for (int k = 0; k < (int)dodge->channels; k++) {
        Outlook *outlook = &dodge->outlooks[k];
        if (verdict_is_illicit(verdicts->channels[k]))
            clues_note_sighting(dodge->clue_tracker, k);
        if (k != sent) // there it heard the node itself
            outlook_hear(outlook, witness_weigh(witness, circumstance(sent, k),
                                                verdicts->channels[k], outlook_yardstick(outlook)));
    }
}
