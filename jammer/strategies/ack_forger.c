// Jams the data and then answers it with an Ack, made up or recorded, so that a bandit is rewarded
// for staying on the jammed channel.
#include "jammer/strategy.h"

typedef struct {
    bool recorded;
    uint8_t ack[FRAME_OVERHEAD_BYTES];
} Recording;

static void *create(const Jammer *jammer) {
    (void)jammer;
    return NEW(Recording);
}

// Only for the frame's length: any longer, and it would drown its own Ack.
static void attack(Jammer *jammer) {
    int64_t longest_ns = traffic_duration_ns(jammer->actor->setup->timing);
    jammer_jam(jammer, jammer->frame_bytes ? earlier(jammer->frame_ns, longest_ns) : 0);
}

static void react(Jammer *jammer, const Heard *heard, int64_t now_ns) {
    const Recording *recording = jammer->state;
    FrameHeader header;
    if (!jammer->emitted || jammer->observed.read_busy ||
        channel_of(jammer->actor->setup->band, SPAN_OF(heard)) != jammer->observed.channel ||
        !frame_peek(heard->data.data, heard->data.len, &header) || header.kind == FRAME_ACK)
        return;
    int64_t duration_ns = jammer->frame_ns * FRAME_OVERHEAD_BYTES / (int64_t)jammer->frame_bytes;
    // Never before the frame's end at its sender, which is deaf until then.
    int64_t frame_end_ns =
        data_start_ns(jammer->actor->setup->timing, jammer->observed.slot) + heard->duration_ns;
    int64_t start_ns = later(later(now_ns, frame_end_ns), jammer->emitting_until_ns);
    Transmit *ack =
        jammer_emit(jammer, SPAN_OF(heard), heard->waveform, start_ns, duration_ns, false);
    if (!ack)
        return;
    FrameHeader answer = frame_ack_header(&header);
    jammer_forge(jammer, ack, &answer, FRAME_OVERHEAD_BYTES);
    if (jammer->setup->replay && recording->recorded)
        memcpy(ack->data.data, recording->ack, sizeof recording->ack);
}

static void overhear(Jammer *jammer, const Heard *heard, const FrameHeader *header) {
    Recording *recording = jammer->state;
    if (header->kind == FRAME_ACK) {
        memcpy(recording->ack, heard->data.data, sizeof recording->ack);
        recording->recorded = true;
    }
}

const Strategy ack_forger_strategy = {
    "ack-forger",   HEARS_ALL_CHANNELS,  create, jammer_pinned_or_following, .attack = attack,
    .react = react, .overhear = overhear};
