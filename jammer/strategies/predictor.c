// Counts where data goes next, given the channel used last and how the last slot went.
#include "jammer/strategy.h"

#include "lib/learning/ranking.h"

enum { SILENT, FAILED, ACKED, OUTCOMES };
static const double memory = 0.99;

typedef struct {
    unsigned channel, outcome;
    double counts[]; // [channel][outcome][next channel]
} Predictor;

static void *create(const Jammer *jammer) {
    size_t counts = (size_t)jammer->channels * OUTCOMES * jammer->channels;
    return allocate(1, sizeof(Predictor) + counts * sizeof(double));
}

static double *current_row(const Jammer *jammer) {
    Predictor *predictor = jammer->state;
    return &predictor
                ->counts[(predictor->channel * OUTCOMES + predictor->outcome) * jammer->channels];
}

static unsigned choose(Jammer *jammer, int64_t slot) {
    (void)slot;
    return ranked(current_row(jammer), jammer->channels, jammer->setup->rank);
}

static void overhear(Jammer *jammer, const Heard *heard, const FrameHeader *header) {
    (void)heard;
    if (header->kind == FRAME_ACK)
        return;
    double *row = current_row(jammer);
    for (unsigned k = 0; k < jammer->channels; k++)
        row[k] *= memory;
    row[jammer->observed.data_channel]++;
}

static void review(Jammer *jammer) {
    Predictor *predictor = jammer->state;
    const Observation *observed = &jammer->observed;
    predictor->outcome = SILENT;
    if (observed->data_channel != NO_TARGET) {
        predictor->channel = observed->data_channel;
        predictor->outcome = observed->heard_ack ? ACKED : FAILED;
    }
}

const Strategy predictor_strategy = {{"predictor"}, HEARS_ALL_CHANNELS,  create, choose,
                                     review,        .overhear = overhear};
