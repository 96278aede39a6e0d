// Sends frames like the last one that it heard, back to back. A receiver that locks on one of them
// misses the true frame, however much louder that is.
#include "jammer/strategy.h"

enum { MOST_FRAMES_A_SLOT = 64 };

static void attack(Jammer *jammer) {
    const Timing *timing = jammer->actor->setup->timing;
    int64_t slot = jammer->observed.slot;
    jammer_jam(jammer, 0);
    if (!jammer->frame_bytes)
        return;
    FrameHeader header = jammer->frame;
    header.slot = header.payload_id = slot;
    int64_t frames = earlier(traffic_duration_ns(timing) / jammer->frame_ns, MOST_FRAMES_A_SLOT);
    for (int64_t i = 0; i < frames; i++) {
        Transmit *frame =
            jammer_emit(jammer, jammer_span(jammer), jammer->frame_waveform,
                        data_start_ns(timing, slot) + i * jammer->frame_ns, jammer->frame_ns, true);
        if (frame)
            jammer_forge(jammer, frame, &header, jammer->frame_bytes);
    }
}

const Strategy deceptive_strategy = {"deceptive", HEARS_ALL_CHANNELS,
                                     .choose = jammer_pinned_or_following, .attack = attack};
