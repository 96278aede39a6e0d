#include "node/policies/dodge/mirror.h"

#include "lib/core/vectorised.h"
#include "lib/learning/fading.h"
#include "lib/learning/forecaster.h"

static const Diligence diligence = {.replays = 6, .memory_slots = 512};

// Of the share of frames that are jammed.
static const float pressure_rate = 0.005f, waking_pressure = 0.2f;
// How much more often the frames that it foresees must be jammed than the others. The gap
// narrows once the node acts on it.
static const float proving_gap = 0.12f, keeping_gap = 0;

enum { TRIAL_FRAMES = 256, LONGEST_REST_FRAMES = 8192, ROWS = LEVELS - LEVEL_FORESEEN };

typedef enum { RESTING, ON_TRIAL, PROVEN } Standing;

typedef struct {
    float frames, jammed;
} Tally;

struct Mirror {
    unsigned channels, width;
    Standing standing;
    float pressure;
    int64_t frames_left, rest_frames; // of this rest or trial; of the last rest
    Tally foreseen, unforeseen;
    Forecaster *forecaster; // from its first trial

    int64_t slot;
    int likeliest[MARKS - MARK_FORESEEN];
    float rows[]; // of the levels
};

Mirror *mirror_create(unsigned channels) {
    unsigned width = round_up(channels, LANES);
    Mirror *mirror = allocate(1, sizeof *mirror + ROWS * width * sizeof(float));
    *mirror = (Mirror){channels, width};
    return mirror;
}

void mirror_destroy(Mirror *mirror) {
    if (mirror->forecaster)
        forecaster_destroy(mirror->forecaster);
    free(mirror);
}

// ---- Its clues ----

static float *row(Mirror *mirror, unsigned level) {
    return &mirror->rows[(level - LEVEL_FORESEEN) * mirror->width];
}

static void rank(Mirror *mirror, const float *chances) {
    int *likeliest = mirror->likeliest;
    for (size_t i = 0; i < COUNT(mirror->likeliest); i++)
        likeliest[i] = NO_CHANNEL;
    for (int k = 0; k < (int)mirror->channels; k++) {
        int carried = k;
        for (size_t i = 0; i < COUNT(mirror->likeliest) && carried != NO_CHANNEL; i++)
            if (likeliest[i] == NO_CHANNEL || chances[likeliest[i]] < chances[carried]) {
                int held = likeliest[i];
                likeliest[i] = carried;
                carried = held;
            }
    }
}

static void normalise(float *shares, unsigned channels) {
    float total = 0;
    for (unsigned k = 0; k < channels; k++)
        total += shares[k];
    for (unsigned k = 0; k < channels; k++)
        shares[k] /= total;
}

// A learner strikes the likeliest channel, but it has seen other things, and may rank them
// otherwise.
static void guess_aim(Mirror *mirror, const float *chances, float highest) {
    float *foreseen = row(mirror, LEVEL_FORESEEN), *rough = row(mirror, LEVEL_ROUGH_AIM),
          *close = row(mirror, LEVEL_CLOSE_AIM);
    memcpy(row(mirror, LEVEL_LAST_AIM), rough, mirror->channels * sizeof *rough);
    for (unsigned k = 0; k < mirror->channels; k++) {
        foreseen[k] = clamped(chances[k] / highest, 0.01f, 1);
        rough[k] = foreseen[k] * foreseen[k] * foreseen[k];
        close[k] = rough[k] * rough[k] * rough[k];
    }
    normalise(rough, mirror->channels);
    normalise(close, mirror->channels);
}

void mirror_reflect(Mirror *mirror, int64_t slot, Clues *clues) {
    mirror->slot = slot;
    if (mirror->standing != RESTING) {
        const float *chances = forecaster_forecast(mirror->forecaster, slot);
        rank(mirror, chances);
        if (mirror->standing == PROVEN)
            guess_aim(mirror, chances, chances[mirror->likeliest[0]]);
    }
    for (unsigned i = MARK_FORESEEN; i < MARKS; i++)
        clues->marks[i] =
            mirror->standing == PROVEN ? mirror->likeliest[i - MARK_FORESEEN] : NO_CHANNEL;
    for (unsigned level = LEVEL_FORESEEN; level < LEVELS; level++)
        clues->levels[level] = row(mirror, level);
}

// ---- Whether it is of use ----

static void begin_trial(Mirror *mirror) {
    if (!mirror->forecaster) // only the pick from a shortlist need be secret
        mirror->forecaster =
            forecaster_create(mirror->channels, diligence, random_from_number(0, "mirror", 0));
    mirror->standing = ON_TRIAL;
    mirror->frames_left = TRIAL_FRAMES;
    mirror->foreseen = mirror->unforeseen = (Tally){0};
}

static void rest(Mirror *mirror) {
    mirror->standing = RESTING;
    mirror->frames_left = mirror->rest_frames;
    mirror->rest_frames = earlier(2 * mirror->rest_frames + TRIAL_FRAMES, LONGEST_REST_FRAMES);
    memset(mirror->rows, 0, ROWS * mirror->width * sizeof *mirror->rows);
}

// A tally of few frames says little, so it leans toward the share of all.
static float share_jammed(const Mirror *mirror, Tally tally) {
    const float presumed_frames = 10;
    return (tally.jammed + presumed_frames * mirror->pressure) / (tally.frames + presumed_frames);
}

static Tally halved(Tally tally) {
    return (Tally){tally.frames / 2, tally.jammed / 2};
}

static void judge(Mirror *mirror) {
    float gap = share_jammed(mirror, mirror->foreseen) - share_jammed(mirror, mirror->unforeseen);
    if (gap < (mirror->standing == PROVEN ? keeping_gap : proving_gap)) {
        rest(mirror);
        return;
    }
    mirror->standing = PROVEN;
    mirror->frames_left = TRIAL_FRAMES;
    mirror->rest_frames = 0;
    mirror->foreseen = halved(mirror->foreseen);
    mirror->unforeseen = halved(mirror->unforeseen);
}

void mirror_note_frame(Mirror *mirror, unsigned channel, bool acked, float jammed) {
    fade(&mirror->pressure, jammed, pressure_rate);
    mirror->frames_left--;
    if (mirror->standing == RESTING) {
        if (mirror->frames_left <= 0 && mirror->pressure > waking_pressure)
            begin_trial(mirror);
        return;
    }
    forecaster_note_frame(mirror->forecaster, mirror->slot, (uint32_t)mirror->slot, channel);
    if (acked)
        forecaster_note_ack(mirror->forecaster, (uint32_t)mirror->slot);
    Tally *tally = (int)channel == mirror->likeliest[0] ? &mirror->foreseen : &mirror->unforeseen;
    *tally = (Tally){tally->frames + 1, tally->jammed + jammed};
    if (mirror->frames_left <= 0)
        judge(mirror);
}
