// Takes one recording through the detector: each segment, each window, and each channel.
#include "cli/detect/watch.h"

#include <err.h>
#include <signal.h>

enum { DEFAULT_SUBBANDS = 5 };

// After a longer gap the water may have changed, so what came before is no guide.
static const double LONGEST_BRIDGED_GAP_S = 10;

typedef struct {
    Scan scan;
    Outputs outputs;
    Recording *recording;
    Tuner *tuner; // NULL until a segment holds the band
    Bench bench;
    SLICE(Watch *) watches;
} Scanner;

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

// A band is in the recording's own frequencies, unless it lies under all of them: then it may be
// offsets from the centre.
static bool are_offsets(const Recording *recording, Span band) {
    double reach_hz = recording->segment->centre_hz - recording_band(recording).low_hz;
    EACH (segment, recording->segments)
        if (band.high_hz > segment->centre_hz - reach_hz)
            return false;
    double centre_hz = recording->segment->centre_hz;
    return recording_holds(recording, (Span){band.low_hz + centre_hz, band.high_hz + centre_hz});
}

static Span choose_band(const Recording *recording, const ScanOptions *options, bool as_offsets) {
    double shift_hz = as_offsets ? recording->segment->centre_hz : 0;
    return options->has_band
               ? (Span){options->band.low_hz + shift_hz, options->band.high_hz + shift_hz}
               : recording_band(recording);
}

static bool equip(Scanner *scanner, Span band, Error *error) {
    Scan *scan = &scanner->scan;
    Recording *recording = scanner->recording;
    scanner->tuner = tuner_create(recording, band.high_hz - band.low_hz, scan->length, error);
    if (!scanner->tuner)
        return false;
    scan->hop = tuner_hop(scanner->tuner);
    scanner->bench = bench_create(scan, scanner->outputs);
    scanner->watches.count = scan->tallies.count = recording->chosen_count;
    scan->tallies.items = NEW_ARRAY(Tally, recording->chosen_count);
    scanner->watches.items = NEW_ARRAY(Watch *, recording->chosen_count);
    for (unsigned i = 0; i < recording->chosen_count; i++) {
        scan->tallies.items[i].channel = recording->first_channel + i;
        scanner->watches.items[i] = watch_create(&scanner->bench, &scan->tallies.items[i]);
    }
    return true;
}

// Called once the segment is known to hold a window.
static void enter_segment(Scanner *scanner, Span band) {
    Scan *scan = &scanner->scan;
    const Segment *segment = scanner->recording->segment;
    double gap_s = segment->start_s - scan_time_s(scan, scan->windows);
    bool is_first = scan->windows == 0, is_retuned = !is_first && band.low_hz != scan->band.low_hz;
    scan->has_gaps |= gap_s > scan_window_s(scan);
    scan->is_retuned |= is_retuned;
    scan->segment = *segment;
    scan->segment_window = scan->windows;
    scan->band = band;
    if (is_first || is_retuned || gap_s > LONGEST_BRIDGED_GAP_S)
        EACH (watch, scanner->watches)
            watch_start_afresh(*watch);
    if (!is_first)
        return;
    scan->first_band = band;
    EACH (output, scanner->outputs)
        if (output->begin)
            output->begin(output, scan);
}

static bool scan_segment(Scanner *scanner, Span band, Error *error) {
    Scan *scan = &scanner->scan;
    Recording *recording = scanner->recording;
    int64_t windows_before = scan->windows;
    bool readable = true, found = false;
    tuner_start(scanner->tuner, band.low_hz);
    while (!(recording->is_live && interrupted) &&
           (readable = tuner_next(scanner->tuner, &found, error)) && found) {
        if (scan->windows == windows_before)
            enter_segment(scanner, band);
        for (unsigned i = 0; i < scanner->watches.count; i++)
            watch_window(scanner->watches.items[i], tuner_window(scanner->tuner, i));
        scan->windows++;
        if (recording->is_live)
            fflush(stdout);
    }
    EACH (watch, scanner->watches)
        watch_break(*watch);
    if (scan->windows == windows_before && recording->segments.count > 1 &&
        recording->frames_read > recording->segment->first_frame)
        recording->warnings |= WARNING_BRIEF_SEGMENTS;
    return readable;
}

static bool check_examined(const Scanner *scanner, Span first_whole, Error *error) {
    const Scan *scan = &scanner->scan;
    const Recording *recording = scanner->recording;
    if (scan->windows)
        return true;
    if (!scanner->tuner)
        return FAIL(error, STATUS_BAD_INPUT,
                    "the band %.12g:%.12g is not within the recording, which %s from %.12g Hz "
                    "to its Nyquist frequency of %.12g Hz",
                    scan->options->band.low_hz, scan->options->band.high_hz,
                    recording->segments.count > 1 ? "at first reaches" : "reaches",
                    first_whole.low_hz, first_whole.high_hz);
    if (recording->segments.count > 1)
        return FAIL(error, STATUS_BAD_INPUT,
                    "no capture of the band is as long as a window: %.4g s", scan_window_s(scan));
    return FAIL(error, STATUS_BAD_INPUT, "it is shorter than one window: %.4g s of %.4g s",
                recording->frames_read / recording->rate_hz, scan_window_s(scan));
}

static bool read_through(Scanner *scanner, Error *error) {
    Scan *scan = &scanner->scan;
    Recording *recording = scanner->recording;
    unsigned own_subbands = recording->subbands ? recording->subbands : DEFAULT_SUBBANDS;
    scan->subbands = scan->options->subbands ? scan->options->subbands : own_subbands;
    scan->length = detector_window_length(scan->subbands);
    if (recording->is_live)
        catch_interrupt();
    Span first_whole = recording_band(recording);
    bool as_offsets = are_offsets(recording, scan->options->band), is_tuned_away = false;
    do {
        Span band = choose_band(recording, scan->options, as_offsets);
        if (!recording_holds(recording, band))
            is_tuned_away = true;
        else if (!(scanner->tuner || equip(scanner, band, error)) ||
                 !scan_segment(scanner, band, error))
            return false;
    } while (recording_next_segment(recording));
    if (is_tuned_away && scan->windows)
        recording->warnings |= WARNING_TUNED_AWAY;
    if (recording->is_live && interrupted)
        recording->warnings |= WARNING_INTERRUPTED;
    return check_examined(scanner, first_whole, error);
}

static void scanner_release(Scanner *scanner) {
    EACH (watch, scanner->watches)
        watch_destroy(*watch);
    free(scanner->watches.items);
    free(scanner->scan.tallies.items);
    bench_destroy(&scanner->bench);
    tuner_destroy(scanner->tuner);
    recording_close(scanner->recording);
}

bool scan_recording(const char *path, size_t index, const ScanOptions *options, Outputs outputs,
                    bool *has_next, Error *error) {
    Recording *recording = recording_open(path, index, &options->recording, has_next, error);
    if (*has_next && options->must_be_alone) {
        error_set(error, STATUS_BAD_INPUT, "--annotate describes one recording, and it holds more");
        recording_close(recording);
        recording = NULL;
        *has_next = false;
    }
    char *name = recording && recording->member && (index || *has_next)
                     ? text_format("%s:%s", path, recording->member)
                     : text_format("%s", path);
    Scanner scanner = {{name, options, recording}, outputs, recording};
    bool done = recording && read_through(&scanner, error);
    if (done && options->is_learning)
        normal_end_lesson(options->normal, scanner.scan.windows * scan_window_s(&scanner.scan));
    EACH (output, outputs)
        if (output->end)
            output->end(output, &scanner.scan, done ? NULL : error);
    fflush(stdout); // before any message, so that the two stay in order
    char *warnings = recording ? recording_warnings(recording) : NULL;
    if (warnings)
        warnx("%s: warning: %s", name, warnings);
    if (!done)
        error_prefix(error, "%s", name);
    scanner_release(&scanner);
    free(warnings);
    free(name);
    return done;
}
