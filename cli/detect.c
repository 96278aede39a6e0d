// seajam detect: finds jammers in recordings.
#include "cli/detect/detect.h"

#include "cli/commands.h"
#include "cli/options.h"
#include "lib/core/file.h"
#include "lib/core/memory.h"
#include "lib/detection/model.h"
#include "lib/signals/window.h"

#include <math.h>
#include <string.h>

enum {
    KEY_BAND = 256,
    KEY_SUBBANDS,
    KEY_KEEP,
    KEY_SEED,
    KEY_MODEL,
    KEY_EACH_WINDOW,
    KEY_NORMAL,
    KEY_CHANNEL,
    KEY_IQ,
    KEY_RATE,
    KEY_RAW,
    KEY_CSV,
    KEY_JSON,
    KEY_ANNOTATE,
    KEY_REPORT
};

static const struct argp_option options[] = {
    {.doc = "Detection:"},
    {"band", KEY_BAND, "LOW:HIGH", 0, "In Hz or kHz (default: all of the recording)"},
    {"subbands", KEY_SUBBANDS, "N", 0, "Equal parts of the band, each with a verdict (default: 5)"},
    {"keep", KEY_KEEP, "K/N", 0, "The share of the samples to use, 0.1 to 1 (default: 1)"},
    {"seed", KEY_SEED, "N", 0, "Decides which samples are kept (default: 1)"},
    {"model", KEY_MODEL, "MODEL", 0, "default, paper, or a file from `seajam train`"},
    {"each-window", KEY_EACH_WINDOW, 0, 0, "Carry no evidence from one window to the next"},
    {"normal", KEY_NORMAL, "FILE", 0,
     "A recording of the site's own sounds, with no jammer in it; may be repeated"},
    {.doc = "Input:"},
    {"channel", KEY_CHANNEL, "N", 0, "Examine only this channel, counted from 0 (default: all)"},
    {"iq", KEY_IQ, 0, 0, "Take each two channels as I and Q"},
    {"rate", KEY_RATE, "HZ", 0, "The sample rate, for recordings that lack one"},
    {"raw", KEY_RAW, "DATATYPE", 0, "Read bare samples of a SigMF datatype, such as ri16_le"},
    {.doc = "Output:"},
    {"csv", KEY_CSV, 0, 0, "Print a row for each window and sub-band"},
    {"json", KEY_JSON, 0, 0, "Print the events and totals as JSON"},
    {"annotate", KEY_ANNOTATE, "FILE", 0, "Also write the events as SigMF metadata, to a new file"},
    {"report", KEY_REPORT, "FILE", 0, "Also write a new HTML page with the spectrogram"},
    {0},
};

enum { PRINTED, ANNOTATIONS, REPORT, OUTPUT_KINDS };

typedef struct {
    ScanOptions scan;
    OutputMaker *makers[OUTPUT_KINDS];
    const char *output_paths[OUTPUT_KINDS];
    LIST(const char *) normal_paths;
    char **paths;
    int path_count;
} Request;

static double parse_keep(struct argp_state *state, const char *text) {
    char *end;
    double keep = strtod(text, &end);
    if (*end == '/')
        keep /= strtod(end + 1, &end);
    if (*end || !(keep >= 0.1 && keep <= 1))
        argp_error(state, "--keep takes a share from 0.1 to 1, such as 0.4 or 2/5, not `%s`", text);
    return keep;
}

static error_t parse_scan_option(int key, const char *text, struct argp_state *state,
                                 ScanOptions *scan) {
    scan->has_band |= key == KEY_BAND;
    scan->recording.one_channel |= key == KEY_CHANNEL;
    if (key == KEY_BAND)
        scan->band = option_band(state, text);
    else if (key == KEY_SUBBANDS)
        scan->subbands = option_whole_number(state, "--subbands", text, 1, SUBBAND_LIMIT);
    else if (key == KEY_KEEP)
        scan->keep = parse_keep(state, text);
    else if (key == KEY_SEED)
        scan->seed = option_whole_number(state, "--seed", text, 0, INT64_MAX);
    else if (key == KEY_MODEL)
        scan->model_name = text;
    else if (key == KEY_EACH_WINDOW)
        scan->each_window = true;
    else if (key == KEY_CHANNEL)
        scan->recording.channel = option_whole_number(state, "--channel", text, 0, UINT16_MAX);
    else if (key == KEY_IQ)
        scan->recording.is_iq = true;
    else if (key == KEY_RATE)
        scan->recording.rate_hz = option_rate(state, text);
    else if (key == KEY_RAW)
        scan->recording.datatype = text;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    Request *request = state->input;
    if (key == KEY_CSV || key == KEY_JSON) {
        OutputMaker *chosen = key == KEY_CSV ? output_csv : output_json;
        if (request->makers[PRINTED] != output_text && request->makers[PRINTED] != chosen)
            argp_error(state, "choose one of --csv and --json");
        request->makers[PRINTED] = chosen;
    } else if (key == KEY_ANNOTATE || key == KEY_REPORT) {
        request->output_paths[key == KEY_REPORT ? REPORT : ANNOTATIONS] = text;
    } else if (key == KEY_NORMAL) {
        *APPEND(request->normal_paths) = text;
    } else if (key == ARGP_KEY_ARGS) {
        request->paths = state->argv + state->next;
        request->path_count = state->argc - state->next;
        if (request->output_paths[ANNOTATIONS] && request->path_count > 1)
            argp_error(state, "--annotate describes one recording, not %d", request->path_count);
    } else if (key == ARGP_KEY_NO_ARGS) {
        argp_error(state, "name a recording, or - for standard input");
    } else {
        return parse_scan_option(key, text, state, &request->scan);
    }
    return 0;
}

// An output that was not asked for stays zeroed.
static bool open_outputs(const Request *request, Output *outputs, Error *error) {
    for (int kind = OUTPUT_KINDS - 1; kind > PRINTED; kind--) {
        const char *path = request->output_paths[kind];
        FILE *file = path ? file_create_new(path, error) : NULL;
        if (path && !file)
            return false;
        if (file)
            outputs[kind] = request->makers[kind](file);
    }
    outputs[PRINTED] = request->makers[PRINTED](stdout);
    return true;
}

// Files that describe no recording are not left behind.
static bool close_outputs(const Request *request, Output *outputs, bool wanted, Error *error) {
    bool written = true;
    for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
        if (outputs[kind].finish)
            outputs[kind].finish(&outputs[kind]);
        if (kind == PRINTED || !outputs[kind].file)
            continue;
        written &= file_close(outputs[kind].file, request->output_paths[kind], error);
        if (!wanted)
            remove(request->output_paths[kind]);
    }
    return written;
}

static bool learn_normal(const Request *request, Error *error) {
    if (request->normal_paths.count && request->scan.each_window)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--normal needs evidence between windows, which --each-window and the paper's "
                    "model do without");
    ScanOptions lesson = request->scan;
    lesson.is_learning = true;
    lesson.must_be_alone = false;
    EACH (path, request->normal_paths) {
        bool has_next = true;
        for (size_t index = 0; has_next; index++) {
            if (!scan_recording(*path, index, &lesson, (Outputs){0}, &has_next, error)) {
                error_prefix(error, "--normal");
                return false;
            }
        }
    }
    return true;
}

typedef struct {
    int done, failed;
} Count;

// A recording that fails does not stop the others.
static void scan_path(const Request *request, const char *path, Output *outputs, Count *count,
                      Error *error) {
    bool has_next = true;
    for (size_t index = 0; has_next; index++) {
        bool done = scan_recording(path, index, &request->scan, (Outputs){outputs, OUTPUT_KINDS},
                                   &has_next, error);
        *(done ? &count->done : &count->failed) += 1;
        if (!done && (request->path_count > 1 || index || has_next))
            error_report(error);
    }
}

static bool scan_all(const Request *request, Error *error) {
    Output outputs[OUTPUT_KINDS] = {0};
    Count count = {0};
    bool opened = open_outputs(request, outputs, error);
    for (int i = 0; opened && i < request->path_count; i++)
        scan_path(request, request->paths[i], outputs, &count, error);
    int total = count.done + count.failed;
    if (total > 1 && count.failed)
        error_set(error, STATUS_BAD_INPUT, "%d of %d recordings could not be read", count.failed,
                  total);
    return close_outputs(request, outputs, count.done > 0, error) && opened && !count.failed;
}

bool command_detect(int argc, char **argv, Error *error) {
    static const struct argp parser = {
        options, parse_option, "FILE...",
        "Find jammers in recordings: WAV, FLAC and other audio, SigMF, or - for standard input."
        "\vExample: arecord -t raw -f S16_LE -r 48000 | seajam detect - --raw ri16_le --rate 48k"};
    Request request = {.scan = {.keep = 1, .seed = 1, .model_name = "default"},
                       .makers = {output_text, output_annotations, output_report}};
    argp_parse(&parser, argc, argv, 0, NULL, &request);
    request.scan.must_be_alone = request.output_paths[ANNOTATIONS];
    Model *model = model_load(request.scan.model_name, error);
    request.scan.model = model;
    request.scan.normal = normal_create();
    // The paper judges each window by itself.
    request.scan.each_window |= model && model->pipeline == &paper_pipeline;
    bool done = model && learn_normal(&request, error) && scan_all(&request, error);
    normal_destroy(request.scan.normal);
    model_destroy(model);
    free(request.normal_paths.items);
    return done;
}
