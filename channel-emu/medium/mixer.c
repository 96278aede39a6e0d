// A listener's time is cut into grains, which overlap by half and fade linearly into each other.
// Within one, each ray has a fixed gain and a delay that changes at a fixed rate. Rays add up as
// spectra; those that share a rate are then resampled together, which gives Doppler.
#include "channel-emu/medium/mixer.h"

#include "channel-emu/medium/crossing.h"
#include "lib/core/vectorised.h"
#include "lib/phy/grid.h"
#include "lib/signals/hiss.h"
#include "lib/signals/phasor.h"

static const double lowest_noise_hz = 10; // the model's has no bound below
static const double noise_step_hz = 4, band_edge_hz = 250;
// Routes are only sampled for the longest delay, and a block reaches beyond its grain.
static const double spare_s = 0.25;

typedef struct {
    unsigned source;
    Waveform waveform;
    Span span; // empty for samples, of which an actor has one voice
    Voice *voice;
    double least_gain; // a ray with less is negligible
    LIST(Crossing) crossings;
} Part;

struct Pickup {
    PickupSpec spec;
    Hiss *hiss;
    Sea coloured_for;
    double ambient_lead_s; // each listener is elsewhere in a recording of the noise
    // The latest grain, if all of it was worked out.
    int64_t grain;
    float *samples;
};

typedef struct {
    size_t length;
    Convolver *convolver;
    Complex *gains; // room for one at each knot
} Bench;

struct Mixer {
    Waters waters;
    int64_t origin_ns;
    double memory_s;
    double negligible_power;
    LIST(Part) parts; // sorted, so that the order of a sum depends on nothing else
    Voice *ambient;   // or NULL
    LIST(Pickup *) pickups;
    LIST(Bench) benches;
    LIST(Beam) beams;
};

Mixer *mixer_create(const Scenario *scenario, const Geometry *geometry, int64_t longest_delay_ns,
                    int64_t hindsight_ns) {
    double longest_s = to_seconds(longest_delay_ns) + spare_s;
    Mixer *mixer = NEW(Mixer);
    *mixer = (Mixer){{scenario, geometry, courses_create(scenario), .longest_s = longest_s},
                     slot_start_ns(&scenario->timing, 0),
                     longest_s + to_seconds(hindsight_ns) + spare_s,
                     INFINITY};
    for (unsigned k = 0; k < scenario->band.channels; k++)
        mixer->negligible_power = fmin(
            mixer->negligible_power,
            NEGLIGIBLE_SNR * sea_noise_power(&scenario->sea, channel_span(&scenario->band, k)));
    const RecordedNoise *noise = &scenario->sea.noise;
    if (noise->clip) {
        mixer->ambient = voice_loop(noise->clip);
        voice_sound(mixer->ambient, -to_seconds(mixer->origin_ns) - mixer->memory_s, 1e12,
                    from_db(noise->level_db));
    }
    return mixer;
}

static void release_part(Part *part) {
    voice_destroy(part->voice);
    EACH (crossing, part->crossings)
        crossing_release(crossing);
    free(part->crossings.items);
}

void mixer_destroy(Mixer *mixer) {
    if (!mixer)
        return;
    EACH (part, mixer->parts)
        release_part(part);
    EACH (pickup, mixer->pickups) {
        hiss_destroy((*pickup)->hiss);
        free((*pickup)->samples);
        free(*pickup);
    }
    EACH (bench, mixer->benches) {
        convolver_destroy(bench->convolver);
        free(bench->gains);
    }
    voice_destroy(mixer->ambient);
    courses_destroy(mixer->waters.courses);
    tracer_release(&mixer->waters.tracer);
    free(mixer->parts.items);
    free(mixer->pickups.items);
    free(mixer->benches.items);
    free(mixer->beams.items);
    free(mixer);
}

// ---- What is sent ----

static double seconds_at(const Mixer *mixer, int64_t time_ns) {
    return to_seconds(time_ns - mixer->origin_ns);
}

static int compare_parts(const Part *a, const Part *b) {
    double ours[] = {a->source, a->waveform, a->span.low_hz, a->span.high_hz},
           theirs[] = {b->source, b->waveform, b->span.low_hz, b->span.high_hz};
    for (size_t i = 0; i < COUNT(ours); i++)
        if (ours[i] != theirs[i])
            return ours[i] < theirs[i] ? -1 : 1;
    return 0;
}

// It has no voice.
static Part blank_part(unsigned source, Waveform waveform, Span span) {
    return (Part){source, waveform, waveform == WAVEFORM__SAMPLES ? (Span){0} : span};
}

// Gives the place where it is, or else where it belongs.
static bool find_part(const Mixer *mixer, Part wanted, size_t *place) {
    size_t low = 0;
    for (size_t high = mixer->parts.count; low < high;) {
        size_t middle = (low + high) / 2;
        bool is_before = compare_parts(&mixer->parts.items[middle], &wanted) < 0;
        *(is_before ? &low : &high) = middle + is_before;
    }
    *place = low;
    return low < mixer->parts.count && !compare_parts(&mixer->parts.items[low], &wanted);
}

static Part *part_for(Mixer *mixer, unsigned source, Waveform waveform, Span span) {
    Part wanted = blank_part(source, waveform, span);
    size_t place;
    if (find_part(mixer, wanted, &place))
        return &mixer->parts.items[place];
    Part *last = APPEND(mixer->parts), *part = &mixer->parts.items[place];
    memmove(part + 1, part, (last - part) * sizeof *part);
    *part = wanted;
    return part;
}

// Each source has a random stream of its own for each frequency. So one disturbs no other, and a
// jammer's tone is the same tone from one burst to the next.
static void add_onset(void *context, const Onset *onset) {
    Mixer *mixer = context;
    const Scenario *scenario = mixer->waters.scenario;
    const Transmission *sent = onset->transmission;
    const ActorSpec *source = &scenario->actors.items[sent->source];
    if (sent->waveform == WAVEFORM__SAMPLES && !actor_clip(source))
        return;
    Part *part = part_for(mixer, sent->source, sent->waveform, sent->span);
    if (!part->voice && sent->waveform == WAVEFORM__SAMPLES)
        part->voice = voice_loop(actor_clip(source));
    if (!part->voice)
        part->voice =
            voice_synthesise(sent->waveform, sent->span,
                             random_from_seed(scenario->seed, source->name,
                                              STREAM_SOUND | (uint64_t)sent->waveform << 8 |
                                                  (uint64_t)sent->span.low_hz << 16));
    part->least_gain = fmin(part->least_gain ?: INFINITY, mixer->negligible_power / sent->power);
    voice_sound(part->voice, seconds_at(mixer, sent->start_ns), seconds_at(mixer, sent->end_ns),
                sent->power);
}

static void cut_short(void *context, const Transmission *unsent) {
    Mixer *mixer = context;
    EACH (part, mixer->parts)
        if (part->source == unsent->source)
            voice_cut(part->voice, seconds_at(mixer, unsent->start_ns));
}

// A live step may take an actor farther than was foreseen.
static void reach_farther(void *context, const Step *step) {
    Mixer *mixer = context;
    double more_s = fmax(0, to_seconds(step->longest_delay_ns) + spare_s - mixer->waters.longest_s);
    mixer->waters.longest_s += more_s;
    mixer->memory_s += more_s;
}

Observer mixer_observer(Mixer *mixer) {
    return (Observer){mixer, add_onset, cut_short, .step = reach_farther};
}

void mixer_give(Mixer *mixer, unsigned source, double rate_hz, int64_t first, size_t count,
                const float *samples) {
    Part *part = part_for(mixer, source, WAVEFORM__SAMPLES, (Span){0});
    part->voice = part->voice ?: voice_stream(rate_hz);
    voice_give(part->voice, first, count, samples);
    voice_forget(part->voice, (double)first / rate_hz - mixer->memory_s); // a slot may be long
}

void mixer_read_recording(Mixer *mixer, unsigned jammer, int64_t first, size_t count,
                          float *samples) {
    voice_read(part_for(mixer, jammer, WAVEFORM__SAMPLES, (Span){0})->voice, first, count, samples);
}

static bool keep_part(Part *part, double before_s) {
    bool is_kept = voice_forget(part->voice, before_s);
    if (!is_kept)
        release_part(part);
    return is_kept;
}

void mixer_follow(Mixer *mixer, int64_t now_ns) {
    double now_s = seconds_at(mixer, now_ns), before_s = now_s - mixer->memory_s;
    KEEP_IF(part, mixer->parts, keep_part(part, before_s));
    if (now_s >= 0)
        courses_follow(mixer->waters.courses, mixer->waters.geometry, now_s, before_s);
}

double mixer_last_delay_s(Mixer *mixer, unsigned source, unsigned listener, double time_s) {
    return last_delay_s(&mixer->waters, source, listener, time_s);
}

// ---- What is heard ----

// Some samples of one grain.
typedef struct {
    const PickupSpec *pickup;
    double middle_s;
    int64_t first;
    size_t count;
    float *samples;
} Grain;

static const Bench *bench_for(Mixer *mixer, size_t length) {
    EACH (bench, mixer->benches)
        if (bench->length == length)
            return bench;
    Bench *bench = APPEND(mixer->benches);
    *bench = (Bench){length, convolver_create(length), NEW_ARRAY(Complex, convolver_knots(length))};
    return bench;
}

static Span band_of(const PickupSpec *pickup) {
    return (Span){pickup->low_hz, pickup->low_hz + pickup->rate_hz / 2};
}

// A voice that keeps within the band needs no filter, which would dull the band's ends.
static void read_out(const Bench *bench, const VoiceShape *shape, double rate, const Grain *grain) {
    const PickupSpec *pickup = grain->pickup;
    Span band = band_of(pickup);
    double pace = 1 - rate, first_s = (double)grain->first / pickup->rate_hz;
    double lead_s = (first_s - grain->middle_s) * pace;
    bool spills_under = shape->span.low_hz * pace < band.low_hz - band_edge_hz / 8;
    bool spills_over = shape->span.high_hz * pace > band.high_hz + band_edge_hz / 8;
    Readout readout = {spills_under ? (band.low_hz / pace - shape->low_hz) / shape->rate_hz : -1,
                       spills_over ? (band.high_hz / pace - shape->low_hz) / shape->rate_hz : 1,
                       fmin(band_edge_hz, span_width(band) / 16) / shape->rate_hz,
                       lead_s * shape->rate_hz,
                       pace * shape->rate_hz / pickup->rate_hz,
                       shape->low_hz * lead_s - pickup->low_hz * first_s,
                       (shape->low_hz * pace - pickup->low_hz) / pickup->rate_hz};
    convolver_read(bench->convolver, &readout, grain->count, grain->samples);
}

// The block around what was sent at that time, and by how many samples its middle is early.
static const float *spectrum_at(Voice *voice, const Bench *bench, double sent_s, double *advance) {
    const VoiceShape *shape = voice_shape(voice);
    int64_t block = llround(sent_s * shape->rate_hz / (double)shape->hop);
    *advance = sent_s * shape->rate_hz - (double)block * (double)shape->hop;
    return voice_spectrum(voice, bench->convolver, block);
}

static Crossing *crossing_to(Part *part, unsigned listener) {
    EACH (crossing, part->crossings)
        if (crossing->listener == listener)
            return crossing;
    Crossing *crossing = APPEND(part->crossings);
    *crossing = (Crossing){part->source, listener};
    return crossing;
}

Beams mixer_beams(Mixer *mixer, const Transmission *sent, unsigned listener, Span span,
                  int64_t time_ns) {
    size_t place;
    if (!find_part(mixer, blank_part(sent->source, sent->waveform, sent->span), &place))
        return (Beams){0};
    Part *part = &mixer->parts.items[place];
    const VoiceShape *shape = voice_shape(part->voice);
    double hz =
        sent->waveform == WAVEFORM__TONE
            ? voice_carrier_hz(part->voice)
            : (fmax(span.low_hz, sent->span.low_hz) + fmin(span.high_hz, sent->span.high_hz)) / 2;
    double share = fmax(0, fmin((hz - shape->low_hz) / shape->rate_hz, 0.5));
    size_t knot = lround(share * (double)shape->length / KNOT_BINS);
    double time_s = seconds_at(mixer, time_ns);
    Crossing *crossing = crossing_to(part, listener);
    crossing_follow(crossing, &mixer->waters, shape, part->least_gain, time_s);
    float fade = crossing_fade(crossing, &mixer->waters, time_s);
    mixer->beams.count = 0;
    EACH (strand, crossing->strands) {
        double delay_s = strand_delay_s(crossing, strand, time_s);
        Complex gain = strand_gain(crossing, &mixer->waters, strand, time_s, knot);
        *APPEND(mixer->beams) =
            (Beam){delay_s, -hz * strand->rate, fade * times(gain, phasor(-hz * delay_s))};
    }
    return (Beams){mixer->beams.items, mixer->beams.count};
}

static void add_part(Mixer *mixer, Part *part, const Grain *grain) {
    const VoiceShape *shape = voice_shape(part->voice);
    Waters *waters = &mixer->waters;
    double time_s = grain->middle_s;
    if (part->source == grain->pickup->listener ||
        span_overlap(shape->span, band_of(grain->pickup)) <= EDGE_HZ ||
        !voice_is_heard(part->voice, time_s - waters->longest_s, time_s))
        return;
    const Bench *bench = bench_for(mixer, shape->length);
    Crossing *crossing = crossing_to(part, grain->pickup->listener);
    crossing_follow(crossing, waters, shape, part->least_gain, time_s);
    float fade = crossing_fade(crossing, waters, time_s);
    bool has_sum = false;
    EACH (strand, crossing->strands) {
        double sent_s = time_s - strand_delay_s(crossing, strand, time_s), advance;
        const float *spectrum = spectrum_at(part->voice, bench, sent_s, &advance);
        if (spectrum) {
            strand_gains(crossing, waters, strand, time_s, fade * phasor(shape->low_hz * sent_s),
                         convolver_knots(shape->length), bench->gains);
            convolver_add(bench->convolver, spectrum, advance, bench->gains);
            has_sum = true;
        }
        bool is_last = strand == &crossing->strands.items[crossing->strands.count - 1];
        if (has_sum && (is_last || strand[1].shared_rate != strand->shared_rate)) {
            read_out(bench, shape, strand->shared_rate, grain);
            has_sum = false;
        }
    }
}

static void add_ambient(Mixer *mixer, double lead_s, const Grain *grain) {
    const VoiceShape *shape = voice_shape(mixer->ambient);
    const Bench *bench = bench_for(mixer, shape->length);
    double advance;
    const float *spectrum = spectrum_at(mixer->ambient, bench, grain->middle_s + lead_s, &advance);
    for (size_t i = 0; i < convolver_knots(shape->length); i++)
        bench->gains[i] = 1;
    convolver_add(bench->convolver, spectrum, advance, bench->gains);
    read_out(bench, shape, 0, grain);
}

// Its grains would be alike where they overlap, so every other one will do. One that lags keeps a
// grain from one stretch to the next, and so cannot change its way.
static bool is_steady(const Mixer *mixer, const Part *part, const PickupSpec *pickup) {
    const Waters *waters = &mixer->waters;
    return !pickup->lags && !waters->scenario->sea.fading.on &&
           courses_is_still(waters->courses, part->source) &&
           courses_is_still(waters->courses, pickup->listener);
}

static void mix(Mixer *mixer, const Grain *grain, bool steady) {
    EACH (part, mixer->parts)
        if (is_steady(mixer, part, grain->pickup) == steady)
            add_part(mixer, part, grain);
}

// A recording stands in for the model as far up as it reaches.
static double noise_density(const void *context, double frequency) {
    const Pickup *pickup = context;
    const Sea *sea = &pickup->coloured_for;
    double hz = pickup->spec.low_hz + frequency * pickup->spec.rate_hz;
    bool is_modelled = hz >= fmax(lowest_noise_hz, sea->noise.spectrum.top_hz);
    return 2 * pickup->spec.own_noise +
           (is_modelled ? pickup->spec.rate_hz * sea_noise_density(sea, hz) : 0);
}

Pickup *mixer_add_pickup(Mixer *mixer, PickupSpec spec) {
    const Scenario *scenario = mixer->waters.scenario;
    Random random =
        random_from_seed(scenario->seed, scenario->actors.items[spec.listener].name, STREAM_NOISE);
    const Clip *clip = scenario->sea.noise.clip;
    double step_hz = fmax(noise_step_hz, spec.low_hz / 16);
    Pickup *pickup = *APPEND(mixer->pickups) = NEW(Pickup);
    *pickup = (Pickup){
        spec, .hiss = hiss_create(lround(fmax(512, spec.rate_hz / 2 / step_hz)), random),
        .ambient_lead_s = clip ? random_below(&random, clip->count) / clip->rate_hz : 0,
        .grain = INT64_MIN, .samples = NEW_ARRAY(float, (size_t)(2 * GRAIN_S * spec.rate_hz) + 2)};
    return pickup;
}

// `place` runs from -1 to 1 over a whole grain.
VECTORISED static void add_faded(const float *grain, int count, float place, float step,
                                 float *samples) {
    for (int i = 0; i < count; i++)
        samples[i] += grain[i] * (1 - fabsf(place + step * (float)i));
}

static void add_grain(Mixer *mixer, Pickup *pickup, int64_t number, int64_t first, int64_t end,
                      float *samples) {
    const PickupSpec *spec = &pickup->spec;
    int64_t own_first = grain_first_sample(number - 1, spec->rate_hz),
            own_end = grain_first_sample(number + 1, spec->rate_hz);
    int64_t from = later(first, own_first), to = earlier(end, own_end);
    if (from >= to)
        return;
    Grain grain = {spec, (double)number * GRAIN_S, from, to - from, samples + (from - first)};
    if (number % 2 == 0) {
        mix(mixer, &grain, true);
        if (mixer->ambient)
            add_ambient(mixer, pickup->ambient_lead_s, &grain);
    }
    grain.samples = pickup->samples;
    if (spec->lags) {
        grain.first = own_first;
        grain.count = own_end - own_first;
    }
    if (!spec->lags || pickup->grain != number) {
        memset(grain.samples, 0, grain.count * sizeof *grain.samples);
        mix(mixer, &grain, false);
    }
    pickup->grain = number;
    double half = GRAIN_S * spec->rate_hz;
    add_faded(grain.samples + (from - grain.first), (int)(to - from),
              (float)((double)from / half - (double)number), (float)(1 / half),
              samples + (from - first));
}

void mixer_hear(Mixer *mixer, Pickup *pickup, int64_t first, size_t count, float *samples) {
    const Sea *sea = geometry_sea(mixer->waters.geometry);
    if (!seas_are_equal(sea, &pickup->coloured_for)) {
        pickup->coloured_for = *sea;
        hiss_colour(pickup->hiss, noise_density, pickup);
    }
    memset(samples, 0, count * sizeof *samples);
    hiss_add(pickup->hiss, first, count, samples);
    int64_t end = first + (int64_t)count;
    for (int64_t number = (int64_t)floor((double)first / pickup->spec.rate_hz / GRAIN_S);
         grain_first_sample(number - 1, pickup->spec.rate_hz) < end; number++)
        add_grain(mixer, pickup, number, first, end, samples);
}
