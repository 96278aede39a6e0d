#include "cli/replay/session.h"

#include "channel-emu/engine/audio_port.h"
#include "lib/core/interrupt.h"
#include "lib/core/progress.h"
#include "sim/sim.h"

static const double ringing_s = 1e-3; // of the filters, after the last echo

typedef struct {
    Session *session;
    Emulator *emulator;
    SoundFormat format;
    int64_t played, written;
    bool has_played_all, is_over, has_failed;
    Error *error;
} Replay;

static void play(void *context, float *samples, size_t count, bool is_on) {
    (void)is_on;
    Replay *replay = context;
    if (replay->has_played_all || replay->is_over)
        return;
    size_t read = count;
    if (!sound_read(replay->session->reader, samples, &read, replay->error)) {
        error_prefix(replay->error, "%s", replay->session->name);
        replay->is_over = replay->has_failed = true;
    }
    replay->played += (int64_t)read;
    replay->has_played_all = read < count;
}

// How many more samples hold some of the recording, as the delays now stand.
static int64_t samples_left(const Replay *replay) {
    if (!replay->has_played_all)
        return INT64_MAX;
    double rate_hz = replay->format.rate_hz;
    double delay_s = emulator_last_delay_s(replay->emulator, replay->session->from,
                                           replay->session->to, (double)replay->written / rate_hz);
    return later(0, replay->played + llround((delay_s + ringing_s) * rate_hz) - replay->written);
}

static void record(void *context, const float *samples, size_t count, size_t clipped, bool is_on) {
    (void)is_on;
    Replay *replay = context;
    if (replay->is_over)
        return;
    int64_t wanted = earlier((int64_t)count, samples_left(replay));
    replay->has_failed = !sound_write(replay->session->writer, samples, wanted, replay->error);
    replay->is_over = replay->has_failed || wanted < (int64_t)count;
    replay->written += wanted;
    replay->session->written_s = (double)replay->written / replay->format.rate_hz;
    replay->session->clipped_s += (double)clipped / replay->format.rate_hz;
}

// The recording takes the place of its player's own sound. A modem has no host, so it is silent.
static Actor *actor_for(const Session *session, const Scenario *scenario, unsigned index) {
    const ActorSpec *spec = &scenario->actors.items[index];
    bool is_idle_sniffer = spec->device->samples && !spec->sniffer.reports_to.count;
    return index == session->from || is_idle_sniffer ? NULL : sim_shipped_actor(spec->role);
}

static bool exchange(Emulator *emulator, Actor *actor, unsigned index, Error *error) {
    const Wake *wake = emulator_wake(emulator, index);
    Plan nothing = {PROTOBUF_C_MESSAGE_INIT(&plan__descriptor), .turn = wake->turn};
    const Plan *plan = actor ? actor_answer(actor, wake, error) : &nothing;
    return plan && emulator_answer(emulator, index, plan, error);
}

static bool drive(Replay *replay, const Scenario *scenario, Actor **actors, Progress *progress) {
    while (!replay->is_over) {
        if (interrupt_cause() || emulator_next_ns(replay->emulator) == NEVER_NS)
            return FAIL(replay->error, STATUS_FAILED, "%s",
                        interrupt_cause() ?: "the recording outlasts the limit on slots");
        // A slot may be long, and nobody need be due in it.
        int64_t until_ns = emulator_now_ns(replay->emulator) + 100 * MILLISECOND_NS;
        ActorIndices due = emulator_advance(replay->emulator, until_ns);
        EACH (index, due) {
            if (!exchange(replay->emulator, actors[*index], *index, replay->error)) {
                error_prefix(replay->error, "%s", scenario->actors.items[*index].name);
                return false;
            }
        }
        if (replay->format.length)
            progress_show(progress, (double)replay->played / (double)replay->format.length);
    }
    return !replay->has_failed;
}

// The slot's timing stays as it was derived.
static void lengthen(Timing *timing) {
    timing->slots =
        later(timing->slots, earlier(SLOT_LIMIT, INT64_MAX / 4 / timing->slot_ns - timing->warmup));
}

bool session_play(Session *session, Scenario *scenario, Error *error) {
    lengthen(&scenario->timing);
    scenario->duration_ns = scenario->stop_ns = 0;
    give_sound_card(scenario, session->from);
    give_sound_card(scenario, session->to);
    Replay replay = {session, emulator_create(scenario, 0), sound_format(session->reader),
                     .error = error};
    Streaming streaming = {replay.format.rate_hz, session->full_scale_db};
    emulator_attach_audio_port(replay.emulator, session->from,
                               (AudioPort){streaming, &replay, .play = play});
    emulator_attach_audio_port(replay.emulator, session->to,
                               (AudioPort){streaming, &replay, .record = record});
    Actor **actors = NEW_ARRAY(Actor *, scenario->actors.count);
    for (unsigned i = 0; i < scenario->actors.count; i++)
        actors[i] = actor_for(session, scenario, i);

    Progress progress = progress_start("Replaying");
    bool played = drive(&replay, scenario, actors, &progress);
    progress_clear(&progress);
    for (size_t i = 0; i < scenario->actors.count; i++)
        actor_destroy(actors[i]);
    free(actors);
    emulator_destroy(replay.emulator);
    return played;
}
