#include "lib/detection/lineup.h"

#include "lib/signals/arrays.h"

#include <string.h>

// Against the water in its sub-band, a tone counts in full from the first level up, and not at all
// under the second. Machinery makes many such faint lines.
static const float STRONG_DB = -3, FAINT_DB = -8;
static const float UNEVEN_WEIGHT = 0.3f;

bool sound_is_even(const Measures *sound) {
    return sound->kurtosis < 3.2f; // noise has 2, and a little more from the taper
}

// In one window, a tone whose echoes have their own Doppler looks much like a whistle. If it is
// strong it is followed even so, since a whistle does not stay.
static bool may_be_echoing_tone(const Sighting *sighting, Clue clue) {
    Verdict verdict = belief_verdict(sighting->belief);
    bool is_bulk = clue.level_db > sighting->belief->sound.level_db - 6;
    return sighting->suspicion > (is_bulk ? 0.05f : 0.5f) && clue.over_water_db > STRONG_DB &&
           verdict != VERDICT__LICIT_BPSK && verdict != VERDICT__LICIT_QPSK;
}

static Clue tone_clue(const Tuning *tuning, const Sighting *sighting, unsigned line) {
    const Measures *sound = &sighting->belief->sound;
    Clue clue = {.kind = KIND_TONE,
                 .level_db = sound->lines.levels_db[line],
                 .subband_db = sound->level_db,
                 .hz = tuning_hz(tuning, sighting->subband, sound->lines.bins[line])};
    clue.over_water_db = clue.level_db - fminf(sound->rest_db, sighting->usual_db);
    clue.over_rest_db = clue.level_db - sound->rest_db;
    float strength = fminf(fmaxf((clue.over_water_db - FAINT_DB) / (STRONG_DB - FAINT_DB), 0), 1);
    Verdict verdict = belief_verdict(sighting->belief);
    // A licit signal that never pauses hides the water, and a tone on it need not be loud.
    bool is_on_licit = verdict == VERDICT__JAMMED_BPSK || verdict == VERDICT__JAMMED_QPSK;
    clue.weight = is_on_licit ? 1 : strength * strength;
    return clue;
}

static double middle_hz(const Tuning *tuning, unsigned subband) {
    return tuning->low_hz + (subband + 0.5) * tuning->subband_hz;
}

static Clue wide_clue(const Tuning *tuning, const Sighting *sighting) {
    const Measures *sound = &sighting->belief->sound;
    float cells_db[SOUND_CELLS];
    memcpy(cells_db, sound->cells_db, sizeof cells_db);
    // A barrage is measured in the second least cell, under whatever else is there.
    float floor_db = array_quantile(cells_db, SOUND_CELLS, 0.2) + 10 * log10f(SOUND_CELLS);
    return (Clue){.kind = KIND_WIDE,
                  .weight = sound_is_even(sound) ? 1 : UNEVEN_WEIGHT,
                  .level_db = sighting->is_barrage ? floor_db : sound->level_db,
                  .subband_db = sound->level_db,
                  .hz = middle_hz(tuning, sighting->subband),
                  .kurtosis = sound->kurtosis,
                  .concentration = sound->concentration};
}

static float standing(const Suspect *suspect) {
    return suspect->is_convicted ? INFINITY
                                 : suspect->exists + suspect->evidence + suspect->bursts.count;
}

// A strong line that comes back where a tone has already burst begins its next burst, whatever
// echoes or a passing call make of its looks.
static bool is_awaited(const Lineup *lineup, const Tuning *tuning, Clue clue) {
    for (const Suspect *tone = &lineup->suspects[FIRST_TONE_SUSPECT];
         tone < lineup->suspects + SUSPECT_LIMIT; tone++)
        if (tone->bursts.count && suspect_matches(tone, tuning, clue.hz))
            return clue.over_water_db > STRONG_DB &&
                   (tone->spell.has_stopped || !suspect_is_bursting(tone, tuning));
    return false;
}

// Failing a match, a clue that has weight takes the place of the least of the suspects.
static Suspect *find_tone(Lineup *lineup, const Tuning *tuning, Clue clue) {
    Suspect *least = &lineup->suspects[FIRST_TONE_SUSPECT];
    for (Suspect *suspect = least; suspect < lineup->suspects + SUSPECT_LIMIT; suspect++) {
        if (suspect_matches(suspect, tuning, clue.hz))
            return suspect;
        least = standing(suspect) <= standing(least) ? suspect : least;
    }
    if (clue.weight == 0)
        return NULL;
    *least = (Suspect){0};
    return least;
}

// Gives it to its suspect, unless the window's other line went there.
static void follow_tone(Lineup *lineup, const Tuning *tuning, const Sighting *sighting, Clue clue,
                        bool is_jammed) {
    const double settled_s = 1.5;
    Suspect *tone = find_tone(lineup, tuning, clue),
            *restless = &lineup->suspects[RESTLESS_SUSPECT];
    if (!tone || suspect_is_seen(tone, sighting->window))
        return;
    suspect_observe(tone, tuning, sighting->window, clue);
    if (is_jammed && clue.over_water_db > STRONG_DB && !is_crowded(tuning, clue.hz) &&
        tone->clue_count <= tuning_windows(tuning, settled_s) &&
        !suspect_is_seen(restless, sighting->window)) {
        clue.kind = KIND_RESTLESS;
        clue.hz = middle_hz(tuning, sighting->subband);
        suspect_observe(restless, tuning, sighting->window, clue);
    }
}

void lineup_update(Lineup *lineup, const Tuning *tuning, const Sighting *sighting) {
    const Measures *sound = &sighting->belief->sound;
    bool is_jammed = verdict_is_illicit(belief_verdict(sighting->belief)), has_tone = false;
    for (unsigned line = 0; line < sound->lines.count; line++) {
        Clue clue = tone_clue(tuning, sighting, line);
        has_tone |= clue.level_db > sound->level_db + FAINT_DB;
        if (is_jammed || may_be_echoing_tone(sighting, clue) || is_awaited(lineup, tuning, clue))
            follow_tone(lineup, tuning, sighting, clue, is_jammed);
    }
    if (sighting->is_barrage || (is_jammed && !has_tone))
        suspect_observe(&lineup->suspects[WIDE_SUSPECT], tuning, sighting->window,
                        wide_clue(tuning, sighting));
    for (Suspect *each = lineup->suspects; each < lineup->suspects + SUSPECT_LIMIT; each++)
        if (each->exists && !suspect_is_seen(each, sighting->window))
            suspect_miss(each, tuning, sighting->window, sound->level_db);
}
