#include "lib/recordings/sigmf_fields.h"

#include "lib/core/json.h"
#include "lib/recordings/formats.h"
#include "lib/signals/window.h"

#include <math.h>
#include <time.h>

static const double INDEX_LIMIT = 9e18, BYTE_LIMIT = 1e15, FREQUENCY_LIMIT_HZ = 1e12;

// One of the `captures`. What it leaves unsaid is NaN.
typedef struct {
    double frame, global_index;
    double whole_s, fraction_s, precision_s; // of its `core:datetime`
    double centre_hz, header_bytes;
} Stamp;

// Leaves `*number` as it is if the key is absent.
static bool read_number(const json_t *object, const char *key, double least, double most,
                        double *number, Error *error) {
    const json_t *value = json_object_get(object, key);
    if (!value)
        return true;
    *number = json_number_value(value);
    return (json_is_number(value) && *number >= least && *number <= most) ||
           FAIL(error, STATUS_BAD_INPUT, "its `%s` is not a number from %g to %g", key, least,
                most);
}

int64_t sigmf_offset(const Recording *recording) {
    const json_t *global = json_object_get(recording->metadata, "global");
    return (int64_t)number_at(global, "core:offset");
}

// False if it is there, and is not a time.
static bool read_datetime(const json_t *capture, Stamp *stamp) {
    const json_t *value = json_object_get(capture, "core:datetime");
    struct tm parts = {0};
    const char *rest =
        json_is_string(value) ? strptime(json_string_value(value), "%FT%T", &parts) : NULL;
    if (!rest)
        return !value;
    stamp->whole_s = (double)timegm(&parts);
    stamp->fraction_s = 0;
    stamp->precision_s = 1;
    for (size_t digits = *rest == '.' ? strspn(++rest, "0123456789") : 0; digits > 0; digits--)
        stamp->fraction_s += (*rest++ - '0') * (stamp->precision_s /= 10);
    return true;
}

// `stamp` holds the capture before, whose frequency lasts unless this one gives another.
static bool read_stamp(const Recording *recording, size_t index, Stamp *stamp, Error *error) {
    const json_t *captures = json_object_get(recording->metadata, "captures");
    const json_t *capture = json_array_get(captures, index);
    double start = 0, earliest = stamp->frame;
    *stamp = (Stamp){.global_index = NAN, .whole_s = NAN, .centre_hz = stamp->centre_hz};
    if (!read_number(capture, "core:sample_start", 0, INDEX_LIMIT, &start, error) ||
        !read_number(capture, "core:global_index", 0, 2 * INDEX_LIMIT, &stamp->global_index,
                     error) ||
        !read_number(capture, "core:header_bytes", 0, BYTE_LIMIT, &stamp->header_bytes, error) ||
        !read_number(capture, "core:frequency", -FREQUENCY_LIMIT_HZ, FREQUENCY_LIMIT_HZ,
                     &stamp->centre_hz, error))
        return false;
    stamp->frame = fmax(floor(start) - sigmf_offset(recording), 0);
    if (isnan(stamp->global_index) && index == 0)
        stamp->global_index = start;
    if (!read_datetime(capture, stamp) && json_array_size(captures) > 1)
        return FAIL(error, STATUS_BAD_INPUT,
                    "a `core:datetime` is not a time such as 2020-01-01T00:10:00Z");
    return stamp->frame >= earliest ||
           FAIL(error, STATUS_BAD_INPUT, "its `captures` are not in order");
}

// The time that was lost just before a capture, which would otherwise begin at `unbroken_s`. A
// count of samples is exact, so it comes before the clock, which jitters.
static double gap_s(const Recording *recording, const Stamp *first, const Stamp *stamp,
                    double unbroken_s) {
    const double jitter_s = 0.01;
    double behind_s = first->frame / recording->rate_hz - unbroken_s;
    double counted_s = (stamp->global_index - first->global_index) / recording->rate_hz + behind_s;
    double timed_s =
        stamp->whole_s - first->whole_s + (stamp->fraction_s - first->fraction_s) + behind_s;
    if (counted_s * recording->rate_hz > 0.5)
        return counted_s;
    // A recorder that was stopped does not count the samples that it never took.
    double doubt_s = fmax(fmax(first->precision_s, stamp->precision_s), jitter_s);
    return timed_s >= (isnan(counted_s) ? doubt_s : 1) ? timed_s : 0;
}

static bool read_captures(Recording *recording, double *header_bytes, Error *error) {
    Stamp first = {0}, stamp = {0};
    for (size_t i = 0; i < json_array_size(json_object_get(recording->metadata, "captures")); i++) {
        if (!read_stamp(recording, i, &stamp, error))
            return false;
        raw_skip_header(recording, (int64_t)stamp.frame, (int64_t)stamp.header_bytes);
        *header_bytes += stamp.header_bytes;
        Segment *last = &recording->segments.items[recording->segments.count - 1];
        if (i == 0) {
            first = stamp;
            last->centre_hz = stamp.centre_hz;
            continue;
        }
        double start_s = last->start_s + (stamp.frame - last->first_frame) / recording->rate_hz;
        double lost_s = gap_s(recording, &first, &stamp, start_s);
        if (lost_s > 0 || stamp.centre_hz != last->centre_hz)
            *APPEND(recording->segments) =
                (Segment){(int64_t)stamp.frame, start_s + lost_s, stamp.centre_hz};
    }
    return true;
}

// The samples that the metadata speaks of, at the least.
static double frames_described(const Recording *recording) {
    static const char *const lists[] = {"captures", "annotations"};
    double frames = 0;
    for (size_t list = 0; list < COUNT(lists); list++) {
        size_t i;
        const json_t *item;
        json_array_foreach (json_object_get(recording->metadata, lists[list]), i, item)
            frames = fmax(frames, number_at(item, "core:sample_start") +
                                      number_at(item, "core:sample_count"));
    }
    return frames - sigmf_offset(recording);
}

bool sigmf_describe(Recording *recording, FILE *dataset, int64_t size, Error *error) {
    const json_t *global = json_object_get(recording->metadata, "global");
    const char *datatype = text_at(global, "core:datatype");
    if (!datatype) {
        fclose(dataset);
        return FAIL(error, STATUS_BAD_INPUT, "its metadata has no `core:datatype`");
    }
    double channels = 1, subbands = 0, offset = 0, header_bytes = 0, trailing_bytes = 0;
    if (!raw_open(recording, dataset, datatype, error) ||
        !read_number(global, "core:sample_rate", 0, INFINITY, &recording->rate_hz, error) ||
        !read_number(global, "core:num_channels", 1, RECORDING_CHANNEL_LIMIT, &channels, error) ||
        !read_number(global, "core:offset", 0, INDEX_LIMIT, &offset, error) ||
        !read_number(global, "core:trailing_bytes", 0, BYTE_LIMIT, &trailing_bytes, error) ||
        !read_number(global, "seajam:subbands", 1, SUBBAND_LIMIT, &subbands, error) ||
        !read_captures(recording, &header_bytes, error))
        return false;
    recording->channel_count = (unsigned)channels;
    recording->subbands = (unsigned)subbands;
    if (size < 0)
        return true;
    double frames = fmax(size - header_bytes - trailing_bytes, 0) /
                    (raw_sample_size(datatype) * recording->channel_count);
    recording->frames_expected = (int64_t)frames;
    if (frames != floor(frames) || frames < frames_described(recording))
        recording->warnings |= WARNING_TRUNCATED;
    return true;
}
