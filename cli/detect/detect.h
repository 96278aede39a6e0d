// What the parts of `seajam detect` share: a scan of one recording, and the outputs that watch it.
#pragma once

#include "lib/detection/events.h"
#include "lib/detection/normal.h"
#include "lib/recordings/tuner.h"

#include <argp.h>
#include <stdio.h>

typedef struct {
    RecordingOptions recording;
    bool has_band;
    Span band;
    unsigned subbands; // 0 to leave it to the recording
    double keep;
    uint64_t seed;
    bool each_window;   // judge each by itself
    bool must_be_alone; // so an archive of several is refused
    const char *model_name;
    const Model *model;
    Normal *normal;
    bool is_learning; // what is normal, from this recording
} ScanOptions;

// What has been found in one channel so far. Times are counts of windows.
typedef struct {
    unsigned channel;
    int64_t counts[VERDICT_COUNT];
    Coverage coverage;
} Tally;

typedef struct {
    const char *name; // the path, and then the name within an archive
    const ScanOptions *options;
    const Recording *recording;
    unsigned subbands;
    size_t length, hop;      // of a window: in its own samples, and in the recording's
    int64_t windows, events; // so far
    json_t *notices;         // the first thousand, as event_json() gives them
    SLICE(Tally) tallies;    // of the chosen channels

    // The latest segment that was examined.
    Segment segment;
    Span band;
    int64_t segment_window; // its first

    Span first_band;
    bool has_gaps, is_retuned;
} Scan;

// Any function may be NULL. A scan that fails before its first window has only its `end`.
typedef struct Output Output;
struct Output {
    FILE *file;
    void *state;
    void (*begin)(Output *output, const Scan *scan);
    void (*window)(Output *output, const Scan *scan, unsigned channel, const float *samples,
                   const Belief *beliefs);
    // Also for notices, which the scan does not count as events.
    void (*event)(Output *output, const Scan *scan, unsigned channel, const Event *event);
    void (*end)(Output *output, const Scan *scan, const Error *failure);
    void (*finish)(Output *output); // after the last scan; frees the state
};

typedef SLICE(Output) Outputs;

typedef Output OutputMaker(FILE *file);
OutputMaker output_text, output_csv, output_json, output_annotations, output_report;

// Tells each output what is in one recording: the `index`th, if the path is an archive's. Also
// tells whether another follows it there. Errors begin with its name.
bool scan_recording(const char *path, size_t index, const ScanOptions *options, Outputs outputs,
                    bool *has_next, Error *error);

static inline double scan_window_s(const Scan *scan) {
    return scan->hop / scan->recording->rate_hz;
}

// These two take a window of the latest segment, and give its start.
static inline int64_t scan_frame(const Scan *scan, int64_t window) {
    return scan->segment.first_frame + (window - scan->segment_window) * (int64_t)scan->hop;
}

static inline double scan_time_s(const Scan *scan, int64_t window) {
    int64_t frames = scan_frame(scan, window) - scan->segment.first_frame;
    return scan->segment.start_s + frames / scan->recording->rate_hz;
}

static inline Span scan_subband(const Scan *scan, unsigned subband) {
    double width_hz = (scan->band.high_hz - scan->band.low_hz) / scan->subbands;
    return (Span){scan->band.low_hz + subband * width_hz,
                  scan->band.low_hz + (subband + 1) * width_hz};
}

// A notice's words, or else the class.
static inline const char *event_label(const Event *event) {
    return pattern_is_notice(event->pattern) ? pattern_name(event->pattern)
                                             : verdict_name(event->verdict);
}

// What the JSON output and the report say about an event, and about a scan that has ended.
json_t *event_json(const Scan *scan, unsigned channel, const Event *event);
json_t *scan_json(const Scan *scan, const Error *failure);
