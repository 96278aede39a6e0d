// Loud sound on other frequencies, which gets past a receiver's filter or overloads it.
#include "channel-emu/engine/receiver.h"

// A leak is left out if it is this share of the most noise in which the frame could be locked on.
static const double negligible_share = 0.003;

// Rays are taken to spread no less than this.
static double least_spreading(const Emulator *emulator) {
    const Sea *sea = geometry_sea(emulator->geometry);
    return sea->propagation ? 1 : sea->spreading;
}

static void place_sources(Emulator *emulator) {
    emulator->sources.layout = emulator->layout;
    emulator->sources.all.count = 0;
    EACH (platform, emulator->platforms) {
        bool sends = platform->spec.device->sends != SENDS_NOTHING;
        *APPEND(emulator->sources.all) =
            (Source){geometry_position(emulator->geometry, platform->index),
                     sends * from_db(2 * platform->spec.level_db / least_spreading(emulator))};
    }
}

// By spreading alone, from where the actors were when they were last placed. A measured link may
// bring any power.
static double find_loudest_power(Emulator *emulator, unsigned listener) {
    if (emulator->scenario->links.count || least_spreading(emulator) < 1)
        return INFINITY;
    if (emulator->sources.layout != emulator->layout)
        place_sources(emulator);
    const Source *own = &emulator->sources.all.items[listener];
    double most = 0;
    EACH (source, emulator->sources.all) {
        double range_m2 = distance_m2(source->at, own->at);
        if (source->reach_m2 > most * range_m2 && source != own)
            most = fmax(most, source->reach_m2 / fmax(range_m2, 1));
    }
    return pow(most, least_spreading(emulator) / 2);
}

static double negligible_power(const SentFrame *frame, const Sound *signal) {
    return negligible_share * signal->power * frame->noise / frame->least_power;
}

bool leakage_may_matter(Emulator *emulator, Platform *platform, const SentFrame *frame,
                        const Sound *signal) {
    Receiver *receiver = &platform->receiver;
    if (receiver->layout != emulator->layout) {
        receiver->layout = emulator->layout;
        receiver->loudest_power = find_loudest_power(emulator, platform->index);
    }
    return receiver->loudest_power * ADJACENT_LEAK > negligible_power(frame, signal);
}

Sounds leakage_sounds(Emulator *emulator, const Platform *platform, const SentFrame *frame,
                      const Sound *signal) {
    Interval time = {acquisition_time(&frame->signalling, signal->start_ns).start_ns,
                     signal->end_ns};
    return medium_sounds_and_leaks(emulator->medium, platform->index, frame->transmission.span,
                                   time, negligible_power(frame, signal),
                                   platform->receiver.loudest_power);
}
