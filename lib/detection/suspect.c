#include "lib/detection/suspect.h"

enum { BURSTS = 4 };

// How long a pure tone must last, any other sound, and a burst.
static const double PURE_S = 0.85, LASTING_S = 1.6, BURST_S = 0.2;
// A pause of the first length parts two bursts, and one of the second ends the matter.
static const double PAUSE_S = 0.25, ABSENCE_S = 1.6;
// The time over which its usual level and frequency are taken.
static const double MEMORY_S = 1;

// Under this, the great whales and the mains hum as steadily as any jammer.
static const double LOWEST_HZ = 80;

// Echoes and Doppler make a tone's level beat. Wide sounds average that out.
static const float TONE_RANGE_DB = 9, WIDE_RANGE_DB = 2.5f;
// From one burst to the next, fading may add this.
static const float FADING_DB = 2;
// Calls and reverberation die away: by more than the first, and faster than the second.
static const float DYING_DB = 4, FORGIVEN_DB_A_SECOND = 1;
static const float PURE_RANGE_DB = 1.5f, PURE_RANGE_BINS = 0.12f;

double doppler_reach_hz(const Tuning *tuning, double hz) {
    const double mach = 3.0 / 1500, least_bins = 0.2, most_bins = 6;
    return fmin(least_bins / tuning->window_s + mach * fabs(hz), most_bins / tuning->window_s);
}

bool suspect_matches(const Suspect *suspect, const Tuning *tuning, double hz) {
    return suspect->exists && fabs(hz - suspect->usual.hz) < doppler_reach_hz(tuning, hz);
}

static void blend(Clue *usual, Clue clue, float share) {
    usual->hz += share * (clue.hz - usual->hz);
    usual->over_water_db += share * (clue.over_water_db - usual->over_water_db);
    usual->over_rest_db += share * (clue.over_rest_db - usual->over_rest_db);
    usual->kurtosis += share * (clue.kurtosis - usual->kurtosis);
    usual->concentration += share * (clue.concentration - usual->concentration);
}

static bool is_just_as(const Tuning *tuning, Clue anchor, Clue clue) {
    return fabsf(clue.level_db - anchor.level_db) < PURE_RANGE_DB &&
           fabs(clue.hz - anchor.hz) * tuning->window_s < PURE_RANGE_BINS;
}

static void doubt(Suspect *suspect) {
    suspect->evidence = fmaxf(suspect->evidence - 1, 0);
}

static float range_db(const Suspect *suspect) {
    return suspect->usual.kind == KIND_WIDE ? WIDE_RANGE_DB : TONE_RANGE_DB;
}

static void credit(Suspect *suspect, const Tuning *tuning, int64_t window, float weight) {
    bool was_bursting = suspect_is_bursting(suspect, tuning);
    suspect->evidence += weight;
    suspect->spell.evidence += weight;
    if (!suspect_is_bursting(suspect, tuning))
        return;
    bool is_alike =
        fabsf(suspect->spell.level_db - suspect->bursts.level_db) < range_db(suspect) + FADING_DB;
    if (!was_bursting)
        suspect->bursts.count = is_alike ? suspect->bursts.count + 1 : 1;
    suspect->bursts.last = window;
    suspect->bursts.level_db = suspect->spell.level_db;
}

// A mean of the first few values, and then of the latest.
static float share_of_mean(const Tuning *tuning, int64_t count) {
    return 1 / fmin(count, tuning_windows(tuning, MEMORY_S) + 1);
}

static void follow_spell(Suspect *suspect, const Tuning *tuning, int64_t window, Clue clue) {
    __auto_type spell = &suspect->spell;
    if (!spell->clue_count ||
        (spell->has_stopped && window - suspect->last > tuning_windows(tuning, PAUSE_S))) {
        spell->first = window;
        spell->evidence = 0;
    }
    spell->has_stopped = false;
    bool is_alike =
        spell->evidence > 0 && fabsf(clue.level_db - spell->level_db) < range_db(suspect);
    // Its first window may hold only part of it, and be fainter.
    bool starts_over = !is_alike && !suspect_is_bursting(suspect, tuning);
    if (starts_over)
        spell->evidence = spell->clue_count = 0;
    spell->level_db +=
        share_of_mean(tuning, ++spell->clue_count) * (clue.level_db - spell->level_db);
    spell->peak_db =
        fmax(starts_over ? -INFINITY : spell->peak_db - FORGIVEN_DB_A_SECOND * tuning->window_s,
             spell->level_db);
    if (!is_alike)
        doubt(suspect);
    if (is_alike || starts_over)
        credit(suspect, tuning, window, clue.weight);
}

void suspect_observe(Suspect *suspect, const Tuning *tuning, int64_t window, Clue clue) {
    if (window - suspect->bursts.last > tuning_windows(tuning, ABSENCE_S) + 1)
        suspect->bursts.count = 0;
    if (!suspect->is_convicted && suspect->evidence == 0 && suspect->bursts.count == 0)
        *suspect = (Suspect){true, .usual = clue, .first = window};
    if (!suspect->clue_count || suspect->last < window - 1 ||
        !is_just_as(tuning, suspect->anchor, clue)) {
        suspect->anchor = clue;
        suspect->anchor_window = window;
    }
    blend(&suspect->usual, clue, share_of_mean(tuning, ++suspect->clue_count));
    follow_spell(suspect, tuning, window, clue);
    suspect->latest = clue;
    suspect->last = window;
}

static bool is_alone(const Clue *clue) {
    return clue->kind == KIND_TONE && clue->level_db > clue->subband_db - 1;
}

// If it made up the bulk of a sub-band that is as loud as ever, it has only changed its looks.
static bool seems_to_go_on(const Clue *latest, float subband_db) {
    return latest->level_db > latest->subband_db - 6 &&
           fabsf(subband_db - latest->subband_db) < (is_alone(latest) ? 2 : 1);
}

void suspect_miss(Suspect *suspect, const Tuning *tuning, int64_t window, float subband_db) {
    bool goes_on = seems_to_go_on(&suspect->latest, subband_db);
    // A lone tone that at once gives way to as loud a sound was one symbol of an FSK signal.
    bool was_a_symbol = goes_on && is_alone(&suspect->latest) && suspect->last == window - 1 &&
                        !suspect->is_convicted;
    suspect->spell.has_stopped |= !goes_on;
    doubt(suspect);
    if (was_a_symbol || window - suspect->last > tuning_windows(tuning, ABSENCE_S))
        *suspect = (Suspect){0};
}

bool suspect_is_bursting(const Suspect *suspect, const Tuning *tuning) {
    return suspect->spell.evidence > 0.8f * tuning_windows(tuning, BURST_S);
}

// However long the windows are, so few may look alike by chance.
static int64_t windows_needed(const Tuning *tuning, double seconds, int64_t fewest) {
    int64_t windows = tuning_windows(tuning, seconds);
    return windows > fewest ? windows : fewest;
}

static bool has_been_pure(const Suspect *suspect, int64_t windows) {
    return suspect->last - suspect->anchor_window + 1 >= windows &&
           suspect->evidence > 0.7f * windows;
}

static bool has_lasted(const Suspect *suspect, int64_t windows) {
    return suspect->evidence >= windows &&
           suspect->spell.level_db > suspect->spell.peak_db - DYING_DB &&
           suspect->latest.level_db > suspect->spell.level_db - PURE_RANGE_DB;
}

bool suspect_is_proven(const Suspect *suspect, const Tuning *tuning) {
    const Clue *usual = &suspect->usual;
    int64_t lasting = windows_needed(tuning, LASTING_S, 3);
    bool is_low = is_crowded(tuning, usual->hz);
    if (usual->kind == KIND_RESTLESS || (usual->kind == KIND_WIDE && is_low))
        return has_lasted(suspect, 3 * lasting);
    if (is_low)
        return has_been_pure(suspect, lasting) && usual->over_water_db > -1.5f &&
               usual->hz > LOWEST_HZ;
    // A keyed tone is steady on average, but brings sidebands with it.
    bool is_bare =
        usual->kind == KIND_TONE && (usual->over_rest_db > 3 || usual->over_water_db < 15);
    return (is_bare && has_been_pure(suspect, windows_needed(tuning, PURE_S, 2))) ||
           suspect->bursts.count >= BURSTS || has_lasted(suspect, lasting);
}
