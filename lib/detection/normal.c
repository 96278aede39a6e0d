#include "lib/detection/normal.h"

#include "lib/core/memory.h"

static const float LOUDER_DB = 10;
static const double LONGER = 2;
// Chirps and noise differ by twice this.
static const float TEXTURE_RATIO = 1.3f;

typedef struct {
    Clue clue; // with the greatest `over_water_db` that was heard
    double longest_s, longest_lately_s;
} Known;

struct Normal {
    LIST(Known) sounds;
};

Normal *normal_create(void) {
    return NEW(Normal);
}

void normal_destroy(Normal *normal) {
    if (normal)
        free(normal->sounds.items);
    free(normal);
}

static bool is_near(float a, float b, float ratio) {
    return a < ratio * b && b < ratio * a;
}

// `latitude` is the share of the allowed differences that may be used.
static bool resembles(const Tuning *tuning, const Clue *known, const Clue *clue, float latitude) {
    double apart_hz = fabs(known->hz - clue->hz);
    float ratio = 1 + latitude * (TEXTURE_RATIO - 1);
    if (known->kind != clue->kind)
        return false;
    if (clue->kind == KIND_TONE)
        return apart_hz < latitude * doppler_reach_hz(tuning, clue->hz);
    return apart_hz < tuning->subband_hz / 2 &&
           (clue->kind == KIND_RESTLESS ||
            (is_near(known->kurtosis, clue->kurtosis, ratio) &&
             is_near(known->concentration, clue->concentration, ratio)));
}

static double spell_s(const Tuning *tuning, const Suspect *suspect) {
    return (suspect->last + 1 - suspect->spell.first) * tuning->window_s;
}

static Known *find_or_add(Normal *normal, const Tuning *tuning, const Clue *clue) {
    EACH (known, normal->sounds)
        if (resembles(tuning, &known->clue, clue, 0.3f))
            return known;
    Known *known = APPEND(normal->sounds);
    *known = (Known){*clue};
    return known;
}

void normal_learn(Normal *normal, const Tuning *tuning, const Suspect *suspect) {
    if (!suspect_is_bursting(suspect, tuning))
        return;
    Known *known = find_or_add(normal, tuning, &suspect->usual);
    known->clue.over_water_db = fmaxf(known->clue.over_water_db, suspect->usual.over_water_db);
    known->longest_lately_s = fmax(known->longest_lately_s, spell_s(tuning, suspect));
}

void normal_end_lesson(Normal *normal, double length_s) {
    EACH (known, normal->sounds) {
        bool is_constant = 2 * known->longest_lately_s > length_s;
        known->longest_s = is_constant ? INFINITY : fmax(known->longest_s, known->longest_lately_s);
        known->longest_lately_s = 0;
    }
}

bool normal_excuses(const Normal *normal, const Tuning *tuning, const Suspect *suspect) {
    const Clue *clue = &suspect->usual;
    EACH (known, normal->sounds)
        if (resembles(tuning, &known->clue, clue, 1) &&
            (clue->kind == KIND_TONE ? clue->over_water_db < known->clue.over_water_db + LOUDER_DB
                                     : spell_s(tuning, suspect) < LONGER * known->longest_s))
            return true;
    return false;
}
