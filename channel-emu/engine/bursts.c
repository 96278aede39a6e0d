// Keeps count of the jammers' bursts that stand above the noise at a sniffer, whenever it listens.
// One is caught if it was in a window, and the sniffer then called its channel jammed.
#include "channel-emu/engine/hydrophone.h"

#include "lib/detection/verdict.h"

// It may go on from its source's latest.
static void add_on_channel(Hydrophone *hydrophone, Burst burst) {
    for (size_t i = hydrophone->bursts.count; i-- > 0;) {
        Burst *known = &hydrophone->bursts.items[i];
        if (known->source != burst.source || known->channel != burst.channel)
            continue;
        if (known->sent.end_ns != burst.sent.start_ns)
            break;
        known->sent.end_ns = burst.sent.end_ns;
        return;
    }
    *APPEND(hydrophone->bursts) = burst;
}

void bursts_add(Emulator *emulator, Platform *sniffer, const Transmission *jamming) {
    const Band *band = &emulator->scenario->band;
    Tap coupling = geometry_coupling(emulator->geometry, jamming->source, sniffer->index,
                                     span_centre(jamming->span));
    for (unsigned k = 0; k < band->channels && is_on(sniffer); k++) {
        Span span = channel_span(band, k);
        double power = jamming->power * coupling.gain * transmission_share(jamming, span);
        if (power > 0 && power > geometry_noise(emulator->geometry, span))
            add_on_channel(&sniffer->hydrophone, (Burst){jamming->source,
                                                         k,
                                                         {jamming->start_ns, jamming->end_ns},
                                                         coupling.delay_ns});
    }
}

void bursts_note_seen(Platform *sniffer, unsigned channel, const Sound *jamming) {
    const Transmission *sent = jamming->transmission;
    EACH (burst, sniffer->hydrophone.bursts)
        burst->seen |= burst->source == sent->source && burst->channel == channel &&
                       burst->sent.start_ns <= sent->start_ns &&
                       sent->start_ns < burst->sent.end_ns;
}

// When it began to arrive.
static void count(Emulator *emulator, const Platform *sniffer, const Burst *burst) {
    int64_t time_ns = burst->sent.start_ns + burst->delay_ns;
    score(&emulator->board, time_ns, sniffer->index, BURSTS, 1);
    score(&emulator->board, time_ns, sniffer->index, BURSTS_CAUGHT, burst->caught);
}

void bursts_note_verdicts(Emulator *emulator, Platform *sniffer) {
    Hydrophone *hydrophone = &sniffer->hydrophone;
    EACH (burst, hydrophone->bursts) {
        if (burst->seen && !burst->caught &&
            verdict_is_illicit(hydrophone->verdicts.channels[burst->channel])) {
            burst->caught = true;
            count(emulator, sniffer, burst);
        }
        burst->seen = false;
    }
}

// Gives whether it is settled.
static bool settle(Emulator *emulator, const Platform *sniffer, const Burst *burst,
                   bool run_is_over) {
    int64_t arrived_ns = emulator->now_ns - burst->delay_ns;
    int64_t buffer_ns = sniffer_buffer_ns(&emulator->scenario->timing, emulator->window_ns);
    bool gone = burst->sent.end_ns < arrived_ns - buffer_ns;
    bool had_time = burst->sent.start_ns < arrived_ns - 2 * emulator->window_ns;
    if (!burst->caught && (gone || (run_is_over && had_time)))
        count(emulator, sniffer, burst);
    return gone || run_is_over;
}

void bursts_settle(Emulator *emulator, Platform *sniffer, bool run_is_over) {
    KEEP_IF(burst, sniffer->hydrophone.bursts,
            is_on(sniffer) && !settle(emulator, sniffer, burst, run_is_over));
}
