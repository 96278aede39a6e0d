#include "node/policies/dodge/threat.h"

#include "lib/learning/exponential.h"
#include "lib/learning/fading.h"

#include <math.h>

enum { FIRST_LEVEL = MARKS, BIAS = FIRST_LEVEL + LEVELS };
_Static_assert(BIAS + 1 == WEIGHTS, "one weight for each clue, and the bias");
enum { FRAMES_A_BATCH = 16 }; // forgetting is slow, so it need not be done each time

// All in log-odds. At first it expects few losses, and suspects only the signs of earlier ones.
static const Gaussian bias_prior = {-2.75f, 0.7f}, offset_prior = {0, 0.75f};
static const Gaussian mark_prior = {0, 1}, level_prior = {0, 4};

static const float optimism = 1; // in standard deviations of a channel's offset
static const float weight_drift = 0.0003f, offset_drift = 0.0007f; // for each frame

// The strikes that it starts as if it had seen, and how fast one strike fades those before it.
static const Strikes presumed = {2.4f, 0.6f};
static const float blame_fading = 0.015f;

// For each try.
static const float usual_rate = 0.02f, calibration_rate = 0.0005f;

struct Threat {
    unsigned width; // the channels, padded to whole Lanes
    float frames;   // since it last forgot
    Strikes blamed; // how many of each kind there have been lately
    DriftingWeights weights;
    Gaussian *offsets;    // each channel's own part of its log-odds
    float usual;          // the log-odds of the channels that it tries
    Evidence calibration; // on stretching the log-odds about `usual`
    float *log_odds, *odds, *hopeful_odds;
};

Threat *threat_create(unsigned channels) {
    Gaussian priors[WEIGHTS];
    for (unsigned i = 0; i < BIAS; i++)
        priors[i] = i < FIRST_LEVEL ? mark_prior : level_prior;
    priors[BIAS] = bias_prior;
    priors[FIRST_LEVEL + LEVEL_LAST_HIT].mean = 1.1f;
    priors[FIRST_LEVEL + LEVEL_RHYTHM] = (Gaussian){0.4f, 11};
    priors[FIRST_LEVEL + LEVEL_JUST_SEEN].mean = 0.7f;

    Threat *threat = NEW(Threat);
    unsigned width = threat->width = round_up(channels, LANES);
    threat->usual = bias_prior.mean;
    weights_start(&threat->weights, priors);
    threat->offsets = NEW_ARRAY(Gaussian, width);
    for (unsigned k = 0; k < width; k++)
        threat->offsets[k] = offset_prior;
    threat->hopeful_odds = NEW_ARRAY(float, width);
    threat->log_odds = NEW_ARRAY(float, width);
    threat->odds = NEW_ARRAY(float, width);
    return threat;
}

void threat_destroy(Threat *threat) {
    free(threat->offsets);
    free(threat->hopeful_odds);
    free(threat->log_odds);
    free(threat->odds);
    free(threat);
}

// Random losses leave weights that are only noise. The less of the differences in log-odds has come
// true, the less they count in the choice.
static float faith(const Threat *threat) {
    float come_true = 1 + threat->calibration.slope / (threat->calibration.information + 0.001f);
    return clamped(1.25f * come_true, 0.1f, 1);
}

static void calibrate(Threat *threat, float log_odds, Evidence evidence) {
    float excess = log_odds - threat->usual;
    fade(&threat->calibration.slope, evidence.slope * excess, calibration_rate);
    fade(&threat->calibration.information, evidence.information * excess * excess,
         calibration_rate);
    fade(&threat->usual, log_odds, usual_rate);
}

VECTORISED const float *threat_assess(Threat *threat, const Clues *clues) {
    const float *weights = threat->weights.means;
    float stretch = faith(threat);
    for (unsigned k = 0; k < threat->width; k += LANES) {
        IntLanes channels = (IntLanes){0, 1, 2, 3, 4, 5, 6, 7} + (int)k;
        Lanes marked = {0}, levelled = {0}, offsets, doubts;
        for (unsigned i = 0; i < MARKS; i++)
            marked -= weights[i] *
                      __builtin_convertvector(channels == clues->marks[i], Lanes); // true is -1
        for (unsigned i = 0; i < LEVELS; i++)
            levelled += weights[FIRST_LEVEL + i] * *(const Lanes *)&clues->levels[i][k];
        for (unsigned i = 0; i < LANES; i++) {
            offsets[i] = threat->offsets[k + i].mean;
            doubts[i] = sqrtf(threat->offsets[k + i].variance);
        }
        Lanes *odds = (Lanes *)&threat->odds[k], *hopes = (Lanes *)&threat->hopeful_odds[k];
        *odds = *(Lanes *)&threat->log_odds[k] = weights[BIAS] + offsets + levelled + marked;
        *hopes = threat->usual + stretch * (*odds - optimism * doubts - threat->usual);
        exponentiate(odds);
        exponentiate(hopes);
    }
    return threat->hopeful_odds;
}

Strikes threat_strikes(const Threat *threat, unsigned channel) {
    float odds = threat->odds[channel], risk = clamped(odds / (1 + odds), 0.005f, 0.995f);
    float open = threat->blamed.open + presumed.open;
    float disguised = threat->blamed.disguised + presumed.disguised;
    float scale = risk / (open + disguised);
    return (Strikes){scale * open, scale * disguised};
}

// Forgetting keeps pace with the frames, so that a node with little to send still remembers.
static void forget(Threat *threat, Outcome outcome) {
    threat->frames += outcome_has_frame(outcome) ? 1 : 1.0f / 16;
    if (threat->frames < FRAMES_A_BATCH)
        return;
    threat->frames = 0;
    weights_drift(&threat->weights, FRAMES_A_BATCH * weight_drift);
    for (unsigned k = 0; k < threat->width; k++)
        gaussian_drift(&threat->offsets[k], offset_prior, FRAMES_A_BATCH * offset_drift);
}

static void count_strikes(Strikes *blamed, Strikes strikes) {
    float kept = 1 - blame_fading * (strikes.open + strikes.disguised);
    *blamed =
        (Strikes){kept * blamed->open + strikes.open, kept * blamed->disguised + strikes.disguised};
}

VECTORISED void threat_learn(Threat *threat, const Clues *clues, unsigned channel,
                             Forecast forecast, Outcome outcome) {
    float features[WEIGHTS];
    for (unsigned i = 0; i < MARKS; i++)
        features[i] = clues->marks[i] == (int)channel;
    for (unsigned i = 0; i < LEVELS; i++)
        features[FIRST_LEVEL + i] = clues->levels[i][channel];
    features[BIAS] = 1;
    Evidence evidence = blame_evidence(forecast, outcome);
    weights_learn(&threat->weights, features, &threat->offsets[channel], evidence);
    calibrate(threat, threat->log_odds[channel], evidence);
    count_strikes(&threat->blamed, blame_strikes(forecast, outcome));
    forget(threat, outcome);
}
