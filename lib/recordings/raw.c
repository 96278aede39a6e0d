#include "lib/recordings/formats.h"
#include "lib/recordings/stream.h"

#include <math.h>
#include <string.h>

enum { BLOCK_BYTES = 4 * 16 * RECORDING_CHANNEL_LIMIT };

typedef struct {
    char kind;   // 'f', 'i' or 'u'
    size_t size; // of one number, in bytes
    bool is_complex, is_big_endian;
} Datatype;

typedef struct {
    int64_t frame, bytes;
} Header;

typedef struct {
    FILE *file;
    Datatype type;
    LIST(Header) headers;
    size_t headers_passed;
    uint8_t block[BLOCK_BYTES];
} Raw;

// The size is 0 if the name is wrong.
static Datatype parse_datatype(const char *name) {
    static const struct {
        const char *name;
        size_t size;
    } numbers[] = {{"f64", 8}, {"f32", 4}, {"i32", 4}, {"u32", 4},
                   {"i16", 2}, {"u16", 2}, {"i8", 1},  {"u8", 1}};
    for (size_t i = 0; i < COUNT(numbers) && (name[0] == 'r' || name[0] == 'c'); i++) {
        if (strncmp(name + 1, numbers[i].name, strlen(numbers[i].name)) != 0)
            continue;
        const char *order = name + 1 + strlen(numbers[i].name);
        bool big = strcmp(order, "_be") == 0;
        if (big || strcmp(order, "_le") == 0 || (numbers[i].size == 1 && !*order))
            return (Datatype){name[1], numbers[i].size, name[0] == 'c', big};
    }
    return (Datatype){0};
}

static size_t sample_size(Datatype type) {
    return type.is_complex ? 2 * type.size : type.size;
}

size_t raw_sample_size(const char *datatype) {
    return sample_size(parse_datatype(datatype));
}

// Integers keep their scale, on which no result depends.
static float decode(Datatype type, const uint8_t *bytes) {
    uint64_t bits = 0;
    for (size_t i = 0; i < type.size; i++)
        bits = bits << 8 | bytes[type.is_big_endian ? i : type.size - 1 - i];
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    union {
        uint32_t bits;
        float value;
    } narrow = {bits};
    if (type.kind == 'f')
        return type.size == 8 ? (float)wide.value : narrow.value;
    int64_t half = (INT64_C(1) << 8 * type.size) / 2;
    return (int64_t)(type.kind == 'i' ? bits ^ half : bits) - half;
}

// Skips those that come before this frame, and gives the frames from it to the next one.
static int64_t pass_headers(Raw *raw, int64_t frame) {
    for (; raw->headers_passed < raw->headers.count; raw->headers_passed++) {
        const Header *header = &raw->headers.items[raw->headers_passed];
        if (header->frame > frame)
            return header->frame - frame;
        stream_skip(raw->file, header->bytes);
    }
    return INT64_MAX;
}

static size_t raw_read(Recording *recording, float *numbers, size_t frames) {
    Raw *raw = recording->decoder.state;
    size_t size = raw->type.size, done = 0;
    size_t frame_numbers = recording->channel_count * (recording->is_complex ? 2 : 1);
    size_t frame_bytes = size * frame_numbers, room = BLOCK_BYTES / frame_bytes;
    if (recording->frames_expected)
        frames = fmin(frames, recording->frames_expected - recording->frames_read);
    while (done < frames && !feof(raw->file) && !ferror(raw->file)) {
        size_t wanted =
            fmin(fmin(frames - done, room), pass_headers(raw, recording->frames_read + done));
        size_t bytes = fread(raw->block, 1, wanted * frame_bytes, raw->file);
        if (bytes % frame_bytes || ferror(raw->file))
            recording->warnings |= WARNING_TRUNCATED;
        for (size_t i = 0; i < bytes / size; i++)
            numbers[done * frame_numbers + i] = decode(raw->type, raw->block + i * size);
        done += bytes / frame_bytes;
    }
    return done;
}

void raw_skip_header(Recording *recording, int64_t frame, int64_t bytes) {
    Raw *raw = recording->decoder.state;
    if (bytes)
        *APPEND(raw->headers) = (Header){frame, bytes};
}

static void raw_close(void *state) {
    Raw *raw = state;
    fclose(raw->file);
    free(raw->headers.items);
    free(raw);
}

bool raw_open(Recording *recording, FILE *file, const char *datatype, Error *error) {
    Raw *raw = NEW(Raw);
    raw->file = file;
    raw->type = parse_datatype(datatype);
    recording->decoder = (Decoder){raw_read, raw_close, raw};
    recording->is_complex = raw->type.is_complex;
    recording->dither = raw->type.size == 2 && !raw->type.is_complex ? 2 : 0;
    return raw->type.size ||
           FAIL(error, STATUS_BAD_INPUT,
                "`%.40s` is not a SigMF datatype, such as ri16_le or cf32_le", datatype);
}
