#include "sniffer/sniffer.h"

#include "lib/core/clock.h"
#include "lib/detection/detector.h"

typedef struct {
    Actor *actor;
    Model *model;
    Detector *detector;
    Sample sample; // the latest window asked for
    int64_t slot, window_end_ns;
} Sniffer;

static void *create(Actor *actor, Error *error) {
    const SnifferSetup *setup = actor->setup->sniffer;
    const ProtobufCBinaryData *file = &setup->model_file;
    Model *model = file->len ? model_parse((const char *)file->data, file->len, error)
                             : model_shipped(setup->model, error);
    if (!model)
        return NULL;
    unsigned channels = actor->setup->band->channels;
    Sniffer *sniffer = NEW(Sniffer);
    *sniffer = (Sniffer){actor, model, detector_create(model, channels), SAMPLE__INIT, .slot = -1};
    sniffer->sample.length = detector_window_length(channels);
    sniffer->sample.indices = NEW_ARRAY(uint32_t, sniffer->sample.length);
    return sniffer;
}

static void destroy(void *state) {
    Sniffer *sniffer = state;
    detector_destroy(sniffer->detector);
    model_destroy(sniffer->model);
    free(sniffer->sample.indices);
    free(sniffer);
}

static void judge(Sniffer *sniffer, const Wake *wake) {
    Actor *actor = sniffer->actor;
    unsigned channels = actor->setup->band->channels;
    Verdicts *verdicts = actor->plan.verdicts = ARENA_ARRAY(&actor->scratch, Verdicts, 1);
    *verdicts = (Verdicts){PROTOBUF_C_MESSAGE_INIT(&verdicts__descriptor),
                           .slot = sniffer->slot,
                           .n_channels = channels,
                           .channels = ARENA_ARRAY(&actor->scratch, Verdict, channels),
                           .n_confidences = channels,
                           .confidences = ARENA_ARRAY(&actor->scratch, float, channels)};
    detector_classify(sniffer->detector, wake->samples, sniffer->sample.indices, wake->n_samples,
                      verdicts->channels, verdicts->confidences);
}

static void ask_for_window(Sniffer *sniffer, int64_t now_ns) {
    Actor *actor = sniffer->actor;
    const Timing *timing = actor->setup->timing;
    int64_t offset_ns = actor->setup->sniffer->window_offset_ns;
    sniffer->slot = later(sniffer->slot + 1, slot_from(timing, later(0, now_ns - offset_ns)));
    sniffer->sample.start_ns = slot_start_ns(timing, sniffer->slot) + offset_ns;
    sniffer->window_end_ns =
        sniffer->sample.start_ns + window_duration_ns(actor->setup->band, sniffer->sample.length);
    sniffer->sample.n_indices = sampling_draw(sniffer->sample.length, actor->setup->sniffer->keep,
                                              &actor->random, sniffer->sample.indices);
    actor->plan.sample = &sniffer->sample;
}

static bool wake(void *state, const Wake *wake, Error *error) {
    (void)error;
    Sniffer *sniffer = state;
    if (wake->n_samples && wake->n_samples == sniffer->sample.n_indices)
        judge(sniffer, wake);
    if (wake->now_ns >= sniffer->window_end_ns)
        ask_for_window(sniffer, wake->now_ns);
    return true;
}

const Behaviour sniffer_behaviour = {ROLE__SNIFFER, create, wake, destroy};
