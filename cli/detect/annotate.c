// Writes a recording's events as SigMF metadata. A SigMF recording's own metadata is kept, so the
// result can take its place.
#include "cli/detect/detect.h"
#include "lib/core/json.h"
#include "lib/recordings/sigmf_fields.h"

#define GENERATOR "seajam detect"

typedef struct {
    json_t *annotation;
    size_t arrival; // keeps the sort stable
} Entry;

typedef LIST(Entry) Entries;

static void add_entry(Entries *entries, json_t *annotation) {
    size_t arrival = entries->count;
    *APPEND(*entries) = (Entry){annotation, arrival};
}

// An earlier run's events give way to this one's.
static void keep_others(Output *output, const Scan *scan) {
    json_t *ours = json_string(GENERATOR), *annotation;
    size_t i;
    json_array_foreach (json_object_get(scan->recording->metadata, "annotations"), i, annotation)
        if (!json_equal(json_object_get(annotation, "core:generator"), ours))
            add_entry(output->state, json_incref(annotation));
    json_decref(ours);
}

static json_t *comment(const Scan *scan, unsigned channel, const Event *event) {
    char text[64];
    int length = pattern_is_notice(event->pattern)
                     ? snprintf(text, sizeof text, "a notice")
                     : snprintf(text, sizeof text, "confidence %.2f", event->confidence);
    if (scan->recording->channel_count > 1)
        length += snprintf(text + length, sizeof text - length, ", channel %u", channel);
    if (event->pattern && !pattern_is_notice(event->pattern))
        snprintf(text + length, sizeof text - length, ", %s", pattern_name(event->pattern));
    return json_string(text);
}

static void add_event(Output *output, const Scan *scan, unsigned channel, const Event *event) {
    Span band = scan_subband(scan, event->subband);
    int64_t start = sigmf_offset(scan->recording) + scan_frame(scan, event->first);
    add_entry(output->state,
              json_pack("{sI sI sf sf ss so ss}", "core:sample_start", (json_int_t)start,
                        "core:sample_count", (event->end - event->first) * (json_int_t)scan->hop,
                        "core:freq_lower_edge", band.low_hz, "core:freq_upper_edge", band.high_hz,
                        "core:label", event_label(event), "core:comment",
                        comment(scan, channel, event), "core:generator", GENERATOR));
}

static double start_of(const Entry *entry) {
    return number_at(entry->annotation, "core:sample_start");
}

static int by_start(const void *first, const void *second) {
    const Entry *a = first, *b = second;
    if (start_of(a) != start_of(b))
        return start_of(a) < start_of(b) ? -1 : 1;
    return a->arrival < b->arrival ? -1 : 1;
}

static json_t *describe(const Scan *scan) {
    const Recording *recording = scan->recording;
    if (recording->metadata)
        return json_copy(recording->metadata);
    const char *datatype = scan->options->recording.datatype;
    char name[16];
    snprintf(name, sizeof name, "%c%s", recording->is_complex ? 'c' : 'r',
             datatype ? datatype + 1 : "f32_le");
    return json_pack("{s{ss ss sf si sb} s[{si}]}", "global", "core:datatype", name, "core:version",
                     "1.2.0", "core:sample_rate", recording->rate_hz, "core:num_channels",
                     recording->channel_count, "core:metadata_only", true, "captures",
                     "core:sample_start", 0);
}

static void write_metadata(Output *output, const Scan *scan, const Error *failure) {
    Entries *entries = output->state;
    if (entries->count)
        qsort(entries->items, entries->count, sizeof *entries->items, by_start);
    json_t *annotations = json_array();
    EACH (entry, *entries)
        json_array_append_new(annotations, entry->annotation);
    if (!failure) {
        json_t *root = describe(scan);
        json_object_set(root, "annotations", annotations);
        json_dumpf(root, output->file, JSON_INDENT(2));
        fputc('\n', output->file);
        json_decref(root);
    }
    json_decref(annotations);
}

static void finish(Output *output) {
    Entries *entries = output->state;
    free(entries->items);
    free(entries);
}

Output output_annotations(FILE *file) {
    return (Output){file, NEW(Entries), keep_others, NULL, add_event, write_metadata, finish};
}
