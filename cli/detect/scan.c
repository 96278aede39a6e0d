// Takes one recording through the detector, a window at a time.
#include "cli/detect/detect.h"
#include "lib/core/memory.h"
#include "lib/detection/history.h"

#include <err.h>
#include <math.h>
#include <signal.h>
#include <string.h>

enum { DEFAULT_SUBBANDS = 5 };

// A live jammer is reported while it lasts, not only when it stops.
static const double LONGEST_LIVE_EVENT_S = 2;

typedef struct {
    Scan scan;
    struct {
        Output *items;
        size_t count;
    } outputs;
} Audience;

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number) {
    interrupted = number;
}

// The first Ctrl-C ends a live stream as its end would, with every output finished. Other
// signals are left alone: libsndfile reads on through them, so a stalled stream could not be
// killed.
static void catch_interrupt(void) {
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
}

double scan_time_s(const Scan *scan, int64_t window) {
    return (double)window * scan->hop / scan->recording->rate_hz;
}

Span scan_subband(const Scan *scan, unsigned subband) {
    double width_hz = (scan->band.high_hz - scan->band.low_hz) / scan->subbands;
    return (Span){scan->band.low_hz + subband * width_hz,
                  scan->band.low_hz + (subband + 1) * width_hz};
}

static void tell_event(void *context, const Event *event) {
    Audience *audience = context;
    EACH (output, audience->outputs)
        if (output->event)
            output->event(output, &audience->scan, event);
    audience->scan.events++;
}

static void tell_window(Audience *audience, const float *samples, const Belief *beliefs) {
    Scan *scan = &audience->scan;
    EACH (output, audience->outputs) {
        if (output->begin && scan->windows == 0)
            output->begin(output, scan);
        if (output->window)
            output->window(output, scan, samples, beliefs);
    }
    for (unsigned subband = 0; subband < scan->subbands; subband++)
        scan->counts[belief_verdict(&beliefs[subband])]++;
    scan->windows++;
}

static bool classify(Audience *audience, Tuner *tuner, const Model *model, Error *error) {
    const Scan *scan = &audience->scan;
    bool live = scan->recording->is_live, readable = true;
    int64_t longest = live ? (int64_t)ceil(LONGEST_LIVE_EVENT_S / scan_time_s(scan, 1)) : INT64_MAX;
    EventTracker *tracker = event_tracker_create(scan->subbands, longest, tell_event, audience);
    Detector *detector = detector_create(model, scan->subbands);
    History *history = history_create(scan->subbands);
    Belief *beliefs = NEW_ARRAY(Belief, scan->subbands);
    float *window, *kept = NEW_ARRAY(float, scan->length);
    uint32_t *indices = NEW_ARRAY(uint32_t, scan->length);
    Random random = random_from_number(scan->options->seed, "kept samples", 0);

    while (!(live && interrupted) && (readable = tuner_next(tuner, &window, error)) && window) {
        memcpy(kept, window, scan->length * sizeof *kept);
        detector_weigh(detector,
                       sampling_keep(kept, scan->length, scan->options->keep, &random, indices),
                       beliefs);
        // A sniffer's saved windows lie a slot apart.
        if (!scan->options->each_window && !scan->recording->subbands)
            history_revise(history, beliefs);
        tell_window(audience, window, beliefs);
        event_tracker_add(tracker, beliefs);
        if (live)
            fflush(stdout);
    }
    event_tracker_finish(tracker);
    detector_destroy(detector);
    history_destroy(history);
    free(beliefs);
    free(kept);
    free(indices);
    return readable;
}

// A band is in the recording's own frequencies; failing that, it may be offsets from its centre.
static Span choose_band(const Recording *recording, const ScanOptions *options) {
    Span whole = recording_band(recording), band = options->band;
    if (!options->has_band)
        return whole;
    Span shifted = {band.low_hz + recording->centre_hz, band.high_hz + recording->centre_hz};
    bool apart = band.high_hz <= whole.low_hz;
    return apart && shifted.low_hz >= whole.low_hz && shifted.high_hz <= whole.high_hz ? shifted
                                                                                       : band;
}

static bool read_through(Audience *audience, Recording *recording, const Model *model,
                         Error *error) {
    Scan *scan = &audience->scan;
    unsigned own_subbands = recording->subbands ? recording->subbands : DEFAULT_SUBBANDS;
    scan->recording = recording;
    scan->band = choose_band(recording, scan->options);
    scan->subbands = scan->options->subbands ? scan->options->subbands : own_subbands;
    scan->length = detector_window_length(scan->subbands);
    Tuner *tuner = tuner_create(recording, scan->band, scan->length, error);
    if (!tuner)
        return false;
    scan->hop = tuner_hop(tuner);
    if (recording->is_live)
        catch_interrupt();
    bool readable = classify(audience, tuner, model, error);
    tuner_destroy(tuner);
    if (recording->is_live && interrupted)
        recording->warning = "it was interrupted before its end";
    if (readable && scan->windows == 0)
        return FAIL(error, STATUS_BAD_INPUT, "it is shorter than one window: %.4g s of %.4g s",
                    recording->frames_read / recording->rate_hz, scan_time_s(scan, 1));
    return readable;
}

bool scan_recording(const char *path, const ScanOptions *options, const Model *model,
                    Output *outputs, size_t output_count, Error *error) {
    Audience audience = {{.path = path, .options = options}, {outputs, output_count}};
    Recording *recording = recording_open(path, &options->recording, error);
    bool done = recording && read_through(&audience, recording, model, error);
    EACH (output, audience.outputs)
        if (output->end)
            output->end(output, &audience.scan, done ? NULL : error);
    fflush(stdout); // before any message, so that the two stay in order
    if (recording && recording->warning)
        warnx("%s: warning: %s", path, recording->warning);
    if (!done)
        error_prefix(error, "%s", path);
    recording_close(recording);
    return done;
}
