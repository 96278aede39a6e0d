// Gets each hydrophone's samples, from its file or from a run of the scenario.
#include "channel-emu/engine/audio_port.h"
#include "cli/locate/locate.h"
#include "lib/recordings/sound_file.h"
#include "sim/sim.h"

#include <err.h>

enum { BLOCK = 1 << 16 };

// Takes the samples that follow the first `*seen`, and tells whether more are wanted.
static bool keep(Hydrophone *hydrophone, Excerpt excerpt, int64_t *seen, const float *samples,
                 size_t count) {
    int64_t first = llround(excerpt.from_s * hydrophone->rate_hz);
    int64_t end = first + llround(excerpt.length_s * hydrophone->rate_hz);
    for (size_t i = 0; i < count; i++, (*seen)++)
        if (*seen >= first && *seen < end)
            *APPEND(hydrophone->samples) = samples[i];
    return *seen < end;
}

bool listen_to_file(Hydrophone *hydrophone, Excerpt excerpt, Error *error) {
    SoundReader *reader = sound_open(hydrophone->path, hydrophone->channel, error);
    bool is_read = reader;
    if (reader) {
        hydrophone->rate_hz = sound_format(reader).rate_hz;
        float *block = NEW_ARRAY(float, BLOCK);
        int64_t seen = 0;
        for (size_t count = BLOCK; count == BLOCK &&
                                   (is_read = sound_read(reader, block, &count, error)) &&
                                   keep(hydrophone, excerpt, &seen, block, count);)
            continue;
        free(block);
        char *warning = sound_close(reader);
        if (warning)
            warnx("%s: warning: %s", hydrophone->path, warning);
        free(warning);
    }
    if (!is_read)
        error_prefix(error, "%s", hydrophone->path);
    return is_read;
}

typedef struct {
    Hydrophone *hydrophone;
    Excerpt excerpt;
    int64_t seen;
    size_t *unfinished; // of them all
    bool is_finished;
} Recorder;

static void record(void *context, const float *samples, size_t count, size_t clipped, bool is_on) {
    (void)clipped, (void)is_on;
    Recorder *recorder = context;
    if (!recorder->is_finished &&
        !keep(recorder->hydrophone, recorder->excerpt, &recorder->seen, samples, count)) {
        recorder->is_finished = true;
        --*recorder->unfinished;
    }
}

bool listen_to_run(Hydrophones hydrophones, Scenario *scenario, Excerpt excerpt, Error *error) {
    const Band *band = &scenario->band;
    double top_hz = band->low_hz + band->channels * band->channel_hz;
    Streaming streaming = {fmin(4000 * ceil(2.1 * top_hz / 4000), MOST_SOUND_RATE_HZ),
                           LEVEL_LIMIT_DB};
    unsigned actors[HYDROPHONE_LIMIT];
    for (size_t i = 0; i < hydrophones.count; i++) {
        actors[i] = scenario_find(scenario, hydrophones.items[i].name);
        give_sound_card(scenario, actors[i]);
    }
    RunOptions options = {0};
    Sim *sim = sim_can_play(scenario, error) ? sim_create(scenario, &options, error) : NULL;
    if (!sim)
        return false;
    Recorder recorders[HYDROPHONE_LIMIT];
    size_t unfinished = hydrophones.count;
    for (size_t i = 0; i < hydrophones.count; i++) {
        hydrophones.items[i].rate_hz = streaming.rate_hz;
        recorders[i] = (Recorder){&hydrophones.items[i], excerpt, .unfinished = &unfinished};
        emulator_attach_audio_port(sim_emulator(sim), actors[i],
                                   (AudioPort){streaming, &recorders[i], .record = record});
    }
    bool went_well = true;
    while (unfinished && !sim_is_over(sim) && (went_well = sim_step(sim, error)))
        continue;
    json_t *summary = NULL;
    went_well = sim_finish(sim, went_well, &summary, error);
    json_decref(summary);
    return went_well;
}
