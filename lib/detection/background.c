#include "lib/detection/background.h"

#include "lib/core/memory.h"
#include "lib/signals/arrays.h"

// The last level is the whole sub-band's, with its lines.
enum { LEVELS = SOUND_CELLS + 1, SNAPSHOTS = 21, FEWEST_SNAPSHOTS = 3 };

static const double SNAPSHOT_S = 0.2, SETTLING_S = 0.55, SUDDEN_S = 0.35, HOLD_S = 6;
static const float LOUDER_DB = 5, FLOOD_DB = 6, EBB_DB = 3.5f, SKIRT_DB = 12;

typedef struct {
    float snapshots_db[LEVELS][SNAPSHOTS];
    float usual_db[LEVELS], usual_rest_db;
    int64_t age, snapshot_count; // of the windows that were remembered
    int64_t rising, held;        // windows since it was last calm, and that a flood has left
    float rise_db;               // of the latest window
    float calm_db[2];            // the rises of the last two calm ones
} Memory;

struct Background {
    unsigned subbands;
    int64_t stride, settling, sudden, hold; // in windows
    Memory *memories;
};

Background *background_create(const Tuning *tuning) {
    Background *background = NEW(Background);
    *background =
        (Background){tuning->subbands,
                     tuning_windows(tuning, SNAPSHOT_S),
                     tuning_windows(tuning, SETTLING_S) + FEWEST_SNAPSHOTS,
                     tuning_windows(tuning, SUDDEN_S) + 1, // the first may hold little of it
                     tuning_windows(tuning, HOLD_S),
                     NEW_ARRAY(Memory, tuning->subbands)};
    return background;
}

void background_destroy(Background *background) {
    if (background)
        free(background->memories);
    free(background);
}

void background_hold(Background *background, unsigned subband) {
    Memory *memory = &background->memories[subband];
    memory->held = memory->held ? background->hold : 0;
}

// A little under the median, so that traffic that is on for half the time is not the background.
static void remember(const Background *background, Memory *memory, const Measures *sound) {
    if (memory->age++ % background->stride && memory->snapshot_count >= FEWEST_SNAPSHOTS)
        return;
    size_t place = memory->snapshot_count++ % SNAPSHOTS;
    size_t count = memory->snapshot_count < SNAPSHOTS ? memory->snapshot_count : SNAPSHOTS;
    float sorted[SNAPSHOTS];
    for (int level = 0; level < LEVELS; level++) {
        float *snapshots_db = memory->snapshots_db[level];
        snapshots_db[place] = level < SOUND_CELLS ? sound->cells_db[level] : sound->level_db;
        memory->usual_db[level] =
            array_quantile(memcpy(sorted, snapshots_db, sizeof sorted), count, 0.4);
    }
    // In proportion to the loudest cell, since the powers themselves may overflow.
    float rest = 0, top_db = -INFINITY;
    for (int cell = 0; cell < SOUND_CELLS; cell++)
        top_db = fmaxf(top_db, memory->usual_db[cell]);
    for (int cell = 0; cell < SOUND_CELLS; cell++)
        rest += expf((memory->usual_db[cell] - top_db) * (float)(M_LN10 / 10));
    memory->usual_rest_db = top_db + 10 * log10f(rest);
}

// The rise is that of the second least cell: a licit signal leaves one free at either edge.
static void measure_rise(Memory *memory, const Measures *sound) {
    float least_db = INFINITY;
    memory->rise_db = INFINITY;
    for (int cell = 0; cell < SOUND_CELLS; cell++) {
        float rise_db = sound->cells_db[cell] - memory->usual_db[cell];
        memory->rise_db = fminf(memory->rise_db, fmaxf(rise_db, least_db));
        least_db = fminf(least_db, rise_db);
    }
}

// Weather and ships come slowly, and a recording may fade in. The usual levels lag behind those,
// so a flood must also stand above what came just before it.
static void follow_flood(const Background *background, Memory *memory) {
    float jump_db = memory->rise_db - fmaxf(fminf(memory->calm_db[0], memory->calm_db[1]), 0);
    memory->rising = jump_db < EBB_DB ? 0 : memory->rising + 1;
    if (!memory->rising) {
        memory->held = 0;
        memory->calm_db[1] = memory->calm_db[0];
        memory->calm_db[0] = memory->rise_db;
    } else if (memory->held) {
        memory->held--;
    } else if (jump_db > FLOOD_DB && memory->rising <= background->sudden &&
               memory->age >= background->settling + memory->rising - 1) {
        memory->held = background->hold;
    }
}

static float level_rise_db(const Memory *memory, const Measures *sound) {
    return sound->level_db - memory->usual_db[SOUND_CELLS];
}

// Of the sounds that are new, the loudest one's level and rise.
typedef struct {
    float level_db, rise_db;
} Newcomer;

static Newcomer find_newcomer(const Background *background, const Belief *beliefs) {
    Newcomer loudest = {-INFINITY, 0};
    for (unsigned subband = 0; subband < background->subbands; subband++) {
        const Measures *sound = &beliefs[subband].sound;
        float rise_db = level_rise_db(&background->memories[subband], sound);
        if (sound->is_measured && rise_db > LOUDER_DB && sound->level_db > loudest.level_db)
            loudest = (Newcomer){sound->level_db, rise_db};
    }
    return loudest;
}

void background_compare(Background *background, const Belief *beliefs, Change *changes) {
    Newcomer loudest = find_newcomer(background, beliefs);
    for (unsigned subband = 0; subband < background->subbands; subband++) {
        const Measures *sound = &beliefs[subband].sound;
        Memory *memory = &background->memories[subband];
        changes[subband] = (Change){INFINITY};
        if (!sound->is_measured) // a dropout says nothing about the water
            continue;
        if (memory->age >= FEWEST_SNAPSHOTS) {
            measure_rise(memory, sound);
            follow_flood(background, memory);
            changes[subband] = (Change){
                .usual_db = memory->usual_rest_db,
                .is_louder = level_rise_db(memory, sound) > LOUDER_DB,
                .is_flooded = memory->held > 0,
                .is_skirt = loudest.rise_db > memory->rise_db + SKIRT_DB &&
                            loudest.level_db > memory->usual_rest_db + memory->rise_db + SKIRT_DB};
        }
        if (!memory->held)
            remember(background, memory, sound);
    }
}
