// What loses a frame between its sender and a receiver that is free for it.
#include "channel-emu/engine/receiver.h"

#include <sodium.h>

DeliveryCurve link_errors(const Emulator *emulator, const SentFrame *frame, unsigned listener) {
    if (!emulator->has_errors)
        return (DeliveryCurve){0};
    DeliveryCurve own = emulator->platforms.items[listener].spec.errors;
    return own.count ? own : emulator->platforms.items[frame->transmission.source].spec.errors;
}

Fate link_lock(const Emulator *emulator, const Approach *approach, unsigned listener) {
    const SentFrame *frame = approach->frame;
    const Transmission *sent = &frame->transmission;
    double power = approach->power,
           least_power = frame_least_power(frame, link_errors(emulator, frame, listener));
    if (power < least_power)
        return power / approach->fade >= least_power ? FATE_FADING : FATE_NOISE;
    bool is_too_fast = !(geometry_is_still(emulator->geometry, sent->source, sent->start_ns) &&
                         geometry_is_still(emulator->geometry, listener, sent->start_ns)) &&
                       fabs(geometry_closing_mps(emulator->geometry, sent->source, listener,
                                                 sent->span, sent->start_ns)) >
                           emulator->scenario->doppler_tolerance_mps + 1e-9;
    return is_too_fast ? FATE_DOPPLER : FATE_DELIVERED;
}

// Part 0 is the preamble. A frame may be judged more than once, and at no set time, so these
// follow from the frame and not from a stream.
static double luck_of(const Platform *platform, const Arrival *arrival, unsigned part) {
    int64_t which[] = {arrival->sound.start_ns, llround(arrival->frame->transmission.span.low_hz),
                       part};
    uint64_t bits;
    crypto_shorthash((uint8_t *)&bits, (const uint8_t *)which, sizeof which, platform->random.key);
    return (double)(bits >> 11) * 0x1p-53;
}

static bool is_acquired(Emulator *emulator, const Platform *platform, const Arrival *arrival,
                        Sounds sounds, Reception *loss) {
    return !arrival->frame->signalling.preamble_ns ||
           decoder_acquire(&emulator->decoder, &(Hearing){arrival->frame, &arrival->sound, sounds},
                           luck_of(platform, arrival, 0), loss);
}

bool link_holds(Emulator *emulator, const Platform *platform, const Arrival *held,
                const Approach *later_one, Reception *loss) {
    const SentFrame *frame = held->frame;
    const Transmission *rival = &later_one->frame->transmission;
    int64_t now_ns = later_one->start_ns;
    if (later_one->power > held->sound.power &&
        now_ns < held->sound.start_ns + capture_ns(&frame->signalling)) {
        *loss = (Reception){fate_by(rival->role), (int)rival->source};
        return false;
    }
    if (link_errors(emulator, frame, platform->index).count)
        return true;
    Interval time = acquisition_time(&frame->signalling, held->sound.start_ns);
    return is_acquired(emulator, platform, held,
                       medium_sounds(emulator->medium, platform->index, frame->transmission.span,
                                     time.start_ns, earlier(time.end_ns, now_ns)),
                       loss);
}

static void judge_parts(Emulator *emulator, const Platform *platform, Arrival *arrival,
                        Sounds sounds, double luck, Reception *whole) {
    SentFrame rated = *arrival->frame;
    Sound part = arrival->sound;
    PacketShape shape = platform->spec.device->mode
                            ? packet_shape(emulator, arrival->frame, &(ModemPacket){0})
                            : (PacketShape){0};
    if (!shape.count)
        shape = (PacketShape){1, {{part.end_ns - part.start_ns, rated.bit_rate}}};
    part.start_ns += rated.signalling.preamble_ns;
    whole->fate = FATE_DELIVERED;
    double sinr = INFINITY;
    for (unsigned i = 0; i < shape.count; i++, part.start_ns = part.end_ns) {
        part.end_ns = arrival->sound.start_ns + shape.parts[i].end_ns;
        rated.bit_rate = shape.parts[i].bit_rate;
        if (part.end_ns <= part.start_ns)
            continue;
        Reception reception;
        decoder_judge(&emulator->decoder, &(Hearing){&rated, &part, sounds},
                      i ? luck_of(platform, arrival, i) : luck, &reception);
        if (whole->fate == FATE_DELIVERED)
            *whole = reception;
        sinr = fmin(sinr, reception.sinr);
        arrival->broken_parts |= (reception.fate != FATE_DELIVERED) << i;
    }
    whole->sinr = sinr;
    whole->end_ns = arrival->sound.end_ns;
}

static void judge(Emulator *emulator, const Platform *platform, Arrival *arrival, Sounds sounds,
                  double luck, Reception *reception) {
    Hearing hearing = {arrival->frame, &arrival->sound, sounds};
    DeliveryCurve errors = link_errors(emulator, arrival->frame, platform->index);
    arrival->broken_parts = 0;
    if (errors.count)
        decoder_judge_by(&emulator->decoder, &hearing, errors, luck, reception);
    else if (!arrival->frame->signalling.preamble_ns)
        decoder_judge(&emulator->decoder, &hearing, luck, reception);
    else if (is_acquired(emulator, platform, arrival, sounds, reception))
        judge_parts(emulator, platform, arrival, sounds, luck, reception);
}

void link_judge(Emulator *emulator, const Platform *platform, Arrival *arrival, Sounds sounds,
                double luck, Reception *reception) {
    judge(emulator, platform, arrival, sounds, luck, reception);
    if (arrival->fade < 1 && reception->fate == FATE_NOISE) {
        Arrival steady = *arrival;
        steady.sound.power /= arrival->fade;
        Reception unfaded;
        judge(emulator, platform, &steady, sounds, luck, &unfaded);
        if (unfaded.fate == FATE_DELIVERED)
            reception->fate = FATE_FADING;
    }
}

double link_frame_loss(const Emulator *emulator, unsigned from, unsigned to) {
    const Link *link = scenario_link(emulator->scenario, from, to);
    return link && link->frame_loss > 0 ? link->frame_loss : 0;
}
