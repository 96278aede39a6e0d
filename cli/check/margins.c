#include "cli/check/margins.h"

#include "lib/actor/codec.h"
#include "lib/phy/grid.h"
#include "lib/recordings/clip.h"

enum { MOST_INTERFERERS = 12, SAMPLES = 2000 };
enum { SENDER, RECEIVER, OTHER, PARTIES };

typedef struct {
    const Scenario *scenario;
    Tracer *tracer;
    unsigned actors[PARTIES];
    Position at[PARTIES];
    double levels_db[PARTIES];
    Sea sea;
    Span span; // of a modem's packets; else it has no width
} Scene;

typedef struct {
    double least_db, most_db;
} Spread;

static Path path_in(const Scene *scene, int from, int to) {
    return scenario_path(scene->scenario, scene->tracer, &scene->sea,
                         (Placed){scene->actors[from], scene->at[from]},
                         (Placed){scene->actors[to], scene->at[to]});
}

static double heard_db(const Scene *scene, int from, int to) {
    Path path = path_in(scene, from, to);
    return scene->levels_db[from] -
           path_loss_db(&scene->sea, &path, path_mean_hz(&scene->sea, &path, scene->span));
}

// Over what the link's other end sends.
static double margin_db(const Scene *scene, int end) {
    return heard_db(scene, OTHER, end) - heard_db(scene, end == SENDER ? RECEIVER : SENDER, end);
}

// The one channel that it keeps to, or UNSET. An entry of several primaries has one on each.
static int64_t home_channel(const ActorSpec *other) {
    return other->role == ROLE__JAMMER   ? actor_home_channel(other)
           : other->name == other->entry ? other->primary.channel
                                         : UNSET;
}

// Of its power. The faint skirts of its spectrum do not count as reaching the span.
static double clip_share(const Clip *clip, Span span) {
    const Spectrum *spectrum = &clip->spectrum;
    Span common = span_common(span, clip->span);
    double share = 0;
    for (size_t bin = 0; (double)bin * spectrum->step_hz < spectrum->top_hz; bin++)
        share += spectrum->densities[bin] *
                 fmax(0, span_overlap(span_of_bins(bin, bin + 1, spectrum->step_hz), common));
    return share;
}

static Span loudest_channel(const Clip *clip, const Band *band) {
    Span loudest = channel_span(band, 0);
    for (unsigned k = 1; k < band->channels; k++)
        if (clip_share(clip, channel_span(band, k)) > clip_share(clip, loudest))
            loudest = channel_span(band, k);
    return loudest;
}

// The most of the interferer's level that it can put within a modem's span.
static double share_within(const ActorSpec *other, Span span) {
    bool is_jammer = other->role == ROLE__JAMMER;
    if (is_jammer && other->kind->needs_frames && !jammer_reaches(other, span))
        return 0;
    if (actor_clip(other))
        return clip_share(actor_clip(other), span);
    if (is_jammer && other->kind->needs_frames)
        return 1;
    const Band *band = &other->band;
    int64_t width = is_jammer ? other->jammer.width : 1;
    int64_t home = home_channel(other);
    double most = 0;
    for (unsigned k = 0; k < band->channels; k++) {
        unsigned first = later(0, earlier(k - (width - 1) / 2, band->channels - width));
        double share = 0;
        for (unsigned i = first; i < first + width && (home == UNSET || home == k); i++) {
            Span part = channel_span(band, i);
            bool is_tone = is_jammer && other->jammer.waveform == WAVEFORM__TONE;
            share += is_tone ? span.low_hz <= span_centre(part) && span_centre(part) < span.high_hz
                             : fmax(0, span_overlap(part, span)) / band->channel_hz;
        }
        most = fmax(most, share / (double)width);
    }
    return most;
}

// Over a modem's span; else on the other's own channel, if it has one, or where its
// recording is loudest; else at the band's centre.
static Scene first_scene(const Scenario *scenario, Tracer *tracer, const unsigned actors[PARTIES]) {
    Scene scene = {scenario, tracer, .sea = scenario->sea};
    for (int i = 0; i < PARTIES; i++) {
        scene.actors[i] = actors[i];
        scene.at[i] = scenario->actors.items[actors[i]].at;
        scene.levels_db[i] = scenario->actors.items[actors[i]].level_db;
    }
    const ActorSpec *other = &scenario->actors.items[actors[OTHER]];
    const Mode *mode = scenario->actors.items[actors[SENDER]].device->mode;
    if (mode) {
        scene.span = mode->span;
        scene.levels_db[OTHER] += to_db(share_within(other, mode->span));
        return scene;
    }
    int64_t channel = home_channel(other);
    double hz = span_centre(channel == UNSET ? band_span(&scenario->band)
                                             : channel_span(&scenario->band, channel));
    if (actor_clip(other)) {
        Span loudest = loudest_channel(actor_clip(other), &scenario->band);
        hz = span_centre(loudest);
        scene.levels_db[OTHER] += to_db(clip_share(actor_clip(other), loudest));
    } else if (has_target(other)) {
        Span own = band_span(&other->band), common = span_common(own, band_span(&scenario->band));
        hz = span_centre(common);
        scene.levels_db[OTHER] +=
            to_db(fmin(span_width(common), scenario->band.channel_hz) / span_width(own));
    } else if (other->role == ROLE__JAMMER) {
        scene.levels_db[OTHER] -= to_db((double)other->jammer.width);
    }
    scene.span = (Span){hz, hz};
    return scene;
}

static void add_moment(Scene scene, const Track *tracks, double time_s, Spread spreads[2]) {
    const Scenario *scenario = scene.scenario;
    for (int i = 0; i < PARTIES; i++) {
        const Leg *leg = track_leg(&tracks[scene.actors[i]], time_s);
        if (!leg->active)
            return;
        scene.at[i] = leg_position(leg, time_s);
        scene.levels_db[i] += leg->level_db - scenario->actors.items[scene.actors[i]].level_db;
    }
    EACH (step, scenario->script)
        if (to_seconds(step->time_ns) <= time_s)
            scene.sea = step->sea;
    for (int end = SENDER; end <= RECEIVER; end++)
        spreads[end] = (Spread){fmin(spreads[end].least_db, margin_db(&scene, end)),
                                fmax(spreads[end].most_db, margin_db(&scene, end))};
}

// It samples each leg of the three tracks, so that no short visit is passed over.
static void find_spreads(const Scene *scene, const Track *tracks, Spread spreads[2]) {
    spreads[SENDER] = spreads[RECEIVER] = (Spread){INFINITY, -INFINITY};
    for (int i = 0; i < PARTIES; i++) {
        const Track *track = &tracks[scene->actors[i]];
        EACH (leg, *track) {
            size_t steps = leg_is_moving(leg) ? 1 + SAMPLES / track->count : 1;
            double lasts_s = nextafter(track_leg_end_s(track, leg), 0) - leg->start_s;
            for (size_t step = 0; step <= steps; step++)
                add_moment(*scene, tracks, leg->start_s + lasts_s * (double)step / (double)steps,
                           spreads);
        }
    }
}

static void print_run(const Scene *scene, const Track *tracks, bool has_acks) {
    const ActorSpec *actors = scene->scenario->actors.items;
    Spread spreads[2];
    find_spreads(scene, tracks, spreads);
    if (spreads[SENDER].least_db > spreads[SENDER].most_db) {
        puts("    It is never active while the link is.");
        return;
    }
    for (int end = RECEIVER; end >= (has_acks ? SENDER : RECEIVER); end--) {
        double first_db = margin_db(scene, end);
        if (fmax(spreads[end].most_db - first_db, first_db - spreads[end].least_db) >= 0.05)
            printf("    In the run it is from %+.1f to %+.1f dB at %s.\n", spreads[end].least_db,
                   spreads[end].most_db, actors[scene->actors[end]].name);
    }
}

static void print_interferer(const Scene *scene, const Track *tracks) {
    const ActorSpec *actors = scene->scenario->actors.items;
    const ActorSpec *sender = &actors[scene->actors[SENDER]],
                    *other = &actors[scene->actors[OTHER]];
    bool is_modem = sender->role == ROLE__MODEM;
    bool has_acks = is_modem || sender->node.peer != EVERY_NODE;
    if (isinf(scene->levels_db[OTHER])) {
        if (actor_clip(other) &&
            (!is_modem || !clip_share(actor_clip(other), sender->device->mode->span)))
            printf("  jammer %s misses their band: its `recording` lies from %.4g to %.4g kHz.\n",
                   other->entry, actor_clip(other)->span.low_hz / 1000,
                   actor_clip(other)->span.high_hz / 1000);
        else if (other->role == ROLE__JAMMER)
            printf("  jammer %s misses their band; `target: %s` would aim it there.\n",
                   other->entry, sender->entry);
        return;
    }
    printf("  %s %s is %+.1f dB over the %s at %s", role_name(other->role), other->entry,
           margin_db(scene, RECEIVER), is_modem ? "packet" : "frame",
           actors[scene->actors[RECEIVER]].name);
    if (has_acks)
        printf(" and %+.1f dB over the %s at %s", margin_db(scene, SENDER),
               is_modem ? "reply" : "Ack", sender->name);
    printf(", at %g kHz", span_centre(scene->span) / 1000);
    double detour_s = to_seconds(path_in(scene, SENDER, OTHER).delay_ns +
                                 path_in(scene, OTHER, RECEIVER).delay_ns -
                                 path_in(scene, SENDER, RECEIVER).delay_ns);
    if (other->role == ROLE__JAMMER && detour_s > -0.0005)
        printf("; the detour through it takes %.3f s", fabs(detour_s));
    else if (other->role == ROLE__JAMMER)
        printf("; the way through it is %.3f s shorter than the link's own", -detour_s);
    puts(".");
    print_run(scene, tracks, has_acks);
}

void margins_print(const Scenario *scenario, const Track *tracks, unsigned sender,
                   unsigned receiver) {
    unsigned shown = 0;
    Tracer tracer = {0};
    static const Role roles[] = {ROLE__JAMMER, ROLE__PRIMARY};
    for (size_t r = 0; r < COUNT(roles); r++) {
        for (unsigned i = 0; i < scenario->actors.count; i++) {
            const ActorSpec *other = &scenario->actors.items[i];
            bool aims_elsewhere =
                has_target(other) && !actor_clip(other) &&
                scenario->actors.items[sender].role == ROLE__NODE &&
                span_overlap(band_span(&other->band), band_span(&scenario->band)) <= 0;
            if (other->role != roles[r] || other->first_of_entry != i || aims_elsewhere ||
                ++shown > MOST_INTERFERERS)
                continue;
            Scene scene = first_scene(scenario, &tracer, (unsigned[]){sender, receiver, i});
            print_interferer(&scene, tracks);
        }
    }
    tracer_release(&tracer);
    if (shown > MOST_INTERFERERS)
        printf("  ... and %u more jammers and primaries.\n", shown - MOST_INTERFERERS);
}
