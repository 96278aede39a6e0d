// Stays quiet until it hears a frame begin, and then emits for as long as the frame lasts. It is in
// time only if the detour through it is shorter than the frame.
#include "jammer/strategy.h"

// A frame and a modem's packet both begin with their kind.
static bool is_ack(const Heard *heard) {
    return heard->data.len &&
           heard->data.data[0] == (is_psk(heard->waveform) ? (int)FRAME_ACK : (int)PACKET_ACK);
}

static void react(Jammer *jammer, const Heard *heard, int64_t now_ns) {
    int channel = channel_of(jammer->actor->setup->band, SPAN_OF(heard));
    if (is_ack(heard) || !jammer_minds(jammer, heard))
        return;
    Span span =
        jammer->setup->width > 1 && channel >= 0 ? jammer_span(jammer, channel) : SPAN_OF(heard);
    jammer_emit(jammer, span, jammer->setup->waveform,
                (Interval){now_ns, now_ns + heard->duration_ns}, false);
}

const Strategy reactive_strategy = {{"reactive", PINNABLE,
                                     .why_it_pauses = "it emits only in answer to a frame",
                                     .needs_frames = true},
                                    HEARS_ALL_CHANNELS,
                                    .react = react,
                                    .strikes = STRIKES_AT_WILL};
