// Stays quiet until it hears a frame begin, and then emits for as long as the frame lasts. It is in
// time only if the detour through it is shorter than the frame.
#include "jammer/strategy.h"

static void react(Jammer *jammer, const Heard *heard, int64_t now_ns) {
    FrameHeader header;
    bool is_ack = is_psk(heard->waveform) &&
                  frame_peek(heard->data.data, heard->data.len, &header) &&
                  header.kind == FRAME_ACK;
    int channel = channel_of(jammer->actor->setup->band, SPAN_OF(heard));
    if (is_ack || (jammer_pin(jammer) != UNSET && channel != jammer_pin(jammer)))
        return;
    Span span = jammer->setup->width > 1 ? jammer_span(jammer, channel) : SPAN_OF(heard);
    jammer_emit(jammer, span, jammer->setup->waveform,
                (Interval){now_ns, now_ns + heard->duration_ns}, false);
}

const Strategy reactive_strategy = {
    {"reactive", PINNABLE, .why_it_pauses = "it emits only in answer to a frame"},
    HEARS_ALL_CHANNELS,
    .react = react,
    .strikes = STRIKES_AT_WILL};
