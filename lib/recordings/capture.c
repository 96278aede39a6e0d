#include "lib/recordings/capture.h"

#include "lib/core/file.h"
#include "lib/core/memory.h"
#include "lib/detection/verdict.h"
#include "lib/recordings/growing_json.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum { SEGMENTS, ANNOTATIONS, ITEM_BYTES = 512 };

struct Capture {
    Band band;
    char *data_path, *meta_path;
    FILE *data;
    GrowingJson *meta;
    size_t sample_count;
    Error failure; // the first; nothing is added after it
};

static void capture_destroy(Capture *capture) {
    free(capture->data_path);
    free(capture->meta_path);
    free(capture);
}

static GrowingJson *create_meta(const char *path, const Band *band, Error *error) {
    char *head = text_format(
        "{\n\"global\": {\n"
        "  \"core:datatype\": \"rf32_%s\",\n"
        "  \"core:version\": \"1.2.0\",\n"
        "  \"core:sample_rate\": %.15g,\n"
        "  \"core:recorder\": \"seajam " SEAJAM_VERSION "\",\n"
        "  \"core:description\": \"A sniffer's windows, one a slot, labelled with the truth\",\n"
        "  \"core:extensions\": [{\"name\": \"seajam\", \"version\": \"1.0.0\", \"optional\": "
        "true}],\n"
        "  \"seajam:subbands\": %" PRIu32 "\n},\n\"captures\": [",
        __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "le" : "be",
        2 * band->channel_hz * band->channels, band->channels);
    GrowingJson *meta = growing_json_create(
        path, (const char *[]){head, "\n],\n\"annotations\": [", "\n]\n}\n"}, error);
    free(head);
    return meta;
}

Capture *capture_create(const char *stem, const Band *band, Error *error) {
    Capture *capture = NEW(Capture);
    *capture =
        (Capture){*band, text_format("%s.sigmf-data", stem), text_format("%s.sigmf-meta", stem)};
    capture->data = file_create(capture->data_path, error);
    capture->meta = capture->data ? create_meta(capture->meta_path, band, error) : NULL;
    if (capture->meta)
        return capture;
    if (capture->data)
        fclose(capture->data);
    capture_destroy(capture);
    return NULL;
}

static bool add_samples(Capture *capture, const float *samples, size_t length) {
    size_t size = length * sizeof *samples;
    off_t end = (off_t)(capture->sample_count * sizeof *samples);
    return file_write_at(fileno(capture->data), end, samples, size) == size ||
           file_blame(capture->data_path, errno, &capture->failure);
}

static bool add_segment(Capture *capture, int64_t slot) {
    char item[ITEM_BYTES];
    snprintf(item, sizeof item,
             "{\"core:sample_start\": %zu, \"core:frequency\": %.15g, \"seajam:slot\": %" PRId64
             "}",
             capture->sample_count, capture->band.low_hz, slot);
    return growing_json_append(capture->meta, SEGMENTS, item, &capture->failure);
}

static bool add_label(Capture *capture, size_t length, unsigned channel, Verdict truth) {
    double low_hz = capture->band.low_hz + channel * capture->band.channel_hz;
    char item[ITEM_BYTES];
    snprintf(item, sizeof item,
             "{\"core:sample_start\": %zu, \"core:sample_count\": %zu, \"core:freq_lower_edge\": "
             "%.15g, \"core:freq_upper_edge\": %.15g, \"core:label\": \"%s\"}",
             capture->sample_count, length, low_hz, low_hz + capture->band.channel_hz,
             verdict_name(truth));
    return growing_json_append(capture->meta, ANNOTATIONS, item, &capture->failure);
}

void capture_add(Capture *capture, int64_t slot, const float *samples, size_t length,
                 const Verdict *truth) {
    // The samples go first, so that the metadata never speaks of any that are missing.
    if (capture->failure.status || !add_samples(capture, samples, length) ||
        !add_segment(capture, slot))
        return;
    for (unsigned k = 0; k < capture->band.channels && add_label(capture, length, k, truth[k]); k++)
        continue;
    capture->sample_count += length;
}

bool capture_check(const Capture *capture, Error *error) {
    if (capture->failure.status)
        *error = capture->failure;
    return !capture->failure.status;
}

bool capture_close(Capture *capture, Error *error) {
    // A failure may have left part of a window.
    off_t size = (off_t)(capture->sample_count * sizeof(float));
    bool whole =
        ftruncate(fileno(capture->data), size) == 0 || file_blame(capture->data_path, errno, error);
    whole &= file_close(capture->data, capture->data_path, error);
    whole &= growing_json_close(capture->meta, error);
    whole &= capture_check(capture, error);
    capture_destroy(capture);
    return whole;
}
