// What a sniffer hears: the waveform at its position, the truth about it, and the score of its
// verdicts.
#include "channel-emu/engine/station.h"

#include "lib/detection/detector.h"

enum { NOISE_STEPS_A_CHANNEL = 4 };

static bool is_jamming(const Transmission *transmission) {
    return transmission->role == ROLE__JAMMER;
}

// Whether sounds of jammers, or of the others, stand above the noise for half the window.
static bool fills_half(const Hydrophone *window, Sounds sounds, double noise, bool jamming) {
    int64_t filled_ns = 0;
    for (int64_t at_ns = window->start_ns; at_ns < window->end_ns;) {
        int64_t covered_to_ns = at_ns, next_start_ns = window->end_ns;
        EACH (sound, sounds) {
            if (sound->power <= noise || is_jamming(sound->transmission) != jamming)
                continue;
            if (sound->start_ns <= at_ns)
                covered_to_ns = later(covered_to_ns, earlier(sound->end_ns, window->end_ns));
            else
                next_start_ns = earlier(next_start_ns, sound->start_ns);
        }
        filled_ns += covered_to_ns - at_ns;
        at_ns = covered_to_ns > at_ns ? covered_to_ns : next_start_ns;
    }
    return 2 * filled_ns >= window->end_ns - window->start_ns;
}

static Verdict channel_truth(Emulator *emulator, const Station *station, unsigned channel) {
    const Hydrophone *window = &station->hydrophone;
    Span span = channel_span(&emulator->scenario->band, channel);
    double noise = geometry_noise(emulator->geometry, span);
    Sounds sounds =
        water_sounds(emulator->water, station->index, span, window->start_ns, window->end_ns);
    bool jammed = fills_half(window, sounds, noise, true);
    const Sound *licit = NULL;
    if (fills_half(window, sounds, noise, false))
        EACH (sound, sounds)
            if (!is_jamming(sound->transmission) && (!licit || sound->power > licit->power))
                licit = sound;
    if (licit && licit->transmission->waveform == WAVEFORM__BPSK)
        return jammed ? VERDICT__JAMMED_BPSK : VERDICT__LICIT_BPSK;
    if (licit && licit->transmission->waveform == WAVEFORM__QPSK)
        return jammed ? VERDICT__JAMMED_QPSK : VERDICT__LICIT_QPSK;
    return jammed ? VERDICT__JAMMED : licit ? VERDICT__OTHER : VERDICT__EMPTY;
}

static void render(Emulator *emulator, Station *station, float *samples) {
    const Hydrophone *window = &station->hydrophone;
    Span band = band_span(&emulator->scenario->band);
    double rate_hz = 2 * span_width(band);

    double noise[CHANNEL_LIMIT * NOISE_STEPS_A_CHANNEL];
    unsigned steps = emulator->scenario->band.channels * NOISE_STEPS_A_CHANNEL;
    double step_hz = span_width(band) / steps;
    for (unsigned i = 0; i < steps; i++)
        noise[i] = step_hz * sea_noise_density(geometry_sea(emulator->geometry),
                                               band.low_hz + (i + 0.5) * step_hz);

    Sounds sounds =
        water_sounds(emulator->water, station->index, band, window->start_ns, window->end_ns);
    Signal *signals = NEW_ARRAY(Signal, sounds.count);
    for (size_t i = 0; i < sounds.count; i++) {
        const Sound *sound = &sounds.items[i];
        const Transmission *transmission = sound->transmission;
        signals[i] = (Signal){transmission->waveform,
                              (transmission->span.low_hz - band.low_hz) / rate_hz,
                              (transmission->span.high_hz - band.low_hz) / rate_hz,
                              to_seconds(sound->start_ns - window->start_ns) * rate_hz,
                              to_seconds(sound->end_ns - window->start_ns) * rate_hz,
                              sound->power / transmission_share(transmission, band)};
    }
    synthesiser_render(emulator->synthesiser, signals, sounds.count, noise, steps, &station->random,
                       samples);
    free(signals);
}

void hydrophone_sample(Emulator *emulator, Station *station) {
    Hydrophone *window = &station->hydrophone;
    unsigned channels = emulator->scenario->band.channels;
    set_timer(emulator, station, SAMPLE, NEVER_NS);
    window->pending = false;
    if (!is_on(station))
        return;

    size_t length = detector_window_length(channels);
    if (!emulator->synthesiser)
        emulator->synthesiser = synthesiser_create(length);
    float *samples = NEW_ARRAY(float, length);
    render(emulator, station, samples);
    float *kept = inbox_samples(station, window->indices.count);
    for (size_t i = 0; i < window->indices.count; i++)
        kept[i] = samples[window->indices.items[i]];

    window->unjudged = true;
    window->verdicts.slot = window->slot;
    for (unsigned k = 0; k < channels; k++)
        window->truth[k] = channel_truth(emulator, station, k);
    NOTIFY(emulator, window,
           &(SnifferWindow){station->index, window->slot, samples, length, window->truth});
    free(samples);
    wake_now(emulator, station);
}

static void prepare(Hydrophone *window, const char *name, unsigned channels) {
    window->truth = NEW_ARRAY(Verdict, channels);
    window->verdicts =
        (Verdicts){PROTOBUF_C_MESSAGE_INIT(&verdicts__descriptor), .n_channels = channels,
                   .channels = NEW_ARRAY(Verdict, channels),       .n_confidences = channels,
                   .confidences = NEW_ARRAY(float, channels),      .sniffer = (char *)name};
}

void hydrophone_take_orders(Emulator *emulator, Station *station, const Plan *plan) {
    const Scenario *scenario = emulator->scenario;
    Hydrophone *window = &station->hydrophone;
    unsigned channels = scenario->band.channels;
    if (!window->truth)
        prepare(window, station->spec.name, channels);
    if (plan->verdicts) {
        memcpy(window->verdicts.channels, plan->verdicts->channels, channels * sizeof(Verdict));
        memcpy(window->verdicts.confidences, plan->verdicts->confidences, channels * sizeof(float));
        window->unjudged = false;
        // Through a timer, so that two sniffers' verdicts have an order that is not that of
        // arrival.
        set_timer(emulator, station, VERDICTS, emulator->now_ns);
    }
    if (!plan->sample)
        return;
    window->pending = true;
    window->start_ns = plan->sample->start_ns;
    window->end_ns = window->start_ns + window_duration_ns(&scenario->band, plan->sample->length);
    window->slot = slot_at(&scenario->timing,
                           later(0, window->start_ns - window_offset_ns(&scenario->timing)));
    window->indices.count = 0;
    for (size_t i = 0; i < plan->sample->n_indices; i++)
        *APPEND(window->indices) = plan->sample->indices[i];
    // Later than the verdicts, which need the last window's truth.
    set_timer(emulator, station, SAMPLE, later(window->end_ns, emulator->now_ns + 1));
}

void hydrophone_score(Emulator *emulator, Station *station) {
    Hydrophone *window = &station->hydrophone;
    const Verdicts *verdicts = &window->verdicts;
    set_timer(emulator, station, VERDICTS, NEVER_NS);
    for (size_t k = 0; k < verdicts->n_channels; k++) {
        bool jammed = verdict_is_illicit(window->truth[k]);
        score(&emulator->board, verdicts->slot, station->index,
              jammed ? JAMMED_WINDOWS : OTHER_WINDOWS, 1);
        score(&emulator->board, verdicts->slot, station->index, jammed ? DETECTIONS : FALSE_ALARMS,
              verdict_is_illicit(verdicts->channels[k]));
    }
    window->unreported = true;
    NOTIFY(emulator, verdicts, verdicts, window->truth);
}

void hydrophone_report(Emulator *emulator, Station *station) {
    station->hydrophone.unreported = false;
    EACH (name, station->spec.sniffer.reports_to)
        inbox_report(&emulator->stations.items[scenario_find(emulator->scenario, *name)],
                     &station->hydrophone.verdicts);
}
