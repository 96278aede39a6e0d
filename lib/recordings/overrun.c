#include "lib/recordings/overrun.h"

#include "lib/recordings/recording.h"
#include "lib/recordings/stream.h"

#include <ctype.h>

// Fewer bytes than this after the stated end are padding or a tag.
enum { PEEKED_BYTES = 1024, CHUNK_HEADER_BYTES = 8, CHUNK_LIMIT = 1 << 24 };

struct Overrun {
    FILE *file;
    SNDFILE *sound;
    unsigned *warnings;
    bool has_big_endian_chunks;
    int64_t position, stated_end; // in bytes from the first sample
    bool has_peeked, goes_on;
    uint8_t peeked[PEEKED_BYTES];
};

// With its header and padding; 0 if these bytes begin no chunk of tags, cues or the like.
static int64_t chunk_bytes(const Overrun *overrun, const uint8_t *header) {
    int64_t size = 0;
    for (int i = 0; i < 4; i++) {
        if (!isprint(header[i]))
            return 0;
        size = size << 8 | header[overrun->has_big_endian_chunks ? 4 + i : 7 - i];
    }
    bool holds_sound = memcmp(header, "RIFF", 4) == 0 || memcmp(header, "data", 4) == 0;
    return size < CHUNK_LIMIT && !holds_sound ? CHUNK_HEADER_BYTES + size + size % 2 : 0;
}

// The first chunk ends at `offset` from the first peeked byte. Gives whether chunks fill the rest.
static bool skip_chunks(Overrun *overrun, int64_t offset) {
    for (;;) {
        int64_t kept = offset < PEEKED_BYTES ? PEEKED_BYTES - offset : 0;
        memmove(overrun->peeked, overrun->peeked + PEEKED_BYTES - kept, kept);
        // Some writers leave out the last chunk's padding.
        if (!stream_skip(overrun->file, offset - PEEKED_BYTES - 1))
            return false;
        stream_skip(overrun->file, offset > PEEKED_BYTES);
        if (!fread(overrun->peeked + kept, PEEKED_BYTES - kept, 1, overrun->file))
            return true;
        if (!(offset = chunk_bytes(overrun, overrun->peeked)))
            return false;
    }
}

static bool samples_follow(Overrun *overrun) {
    if (!fread(overrun->peeked, PEEKED_BYTES, 1, overrun->file))
        return false;
    int64_t padding = overrun->stated_end % 2;
    int64_t chunk = chunk_bytes(overrun, overrun->peeked + padding);
    if (memcmp(overrun->peeked + padding, "ID3", 3) == 0)
        return false;
    if (!chunk)
        *overrun->warnings |= WARNING_OVERRUN;
    else if (!skip_chunks(overrun, padding + chunk))
        *overrun->warnings |= WARNING_UNREAD_END;
    return !chunk;
}

// Gives 0 only at the end.
static size_t read_some(Overrun *overrun, uint8_t *bytes, int64_t count) {
    int64_t beyond = overrun->position - overrun->stated_end;
    if (beyond < 0)
        return fread(bytes, 1, count < -beyond ? count : -beyond, overrun->file);
    if (!overrun->has_peeked)
        overrun->goes_on = samples_follow(overrun);
    overrun->has_peeked = true;
    if (!overrun->goes_on)
        return 0;
    if (beyond >= PEEKED_BYTES)
        return fread(bytes, 1, count, overrun->file);
    count = count < PEEKED_BYTES - beyond ? count : PEEKED_BYTES - beyond;
    memcpy(bytes, overrun->peeked + beyond, count);
    return count;
}

static sf_count_t read_bytes(void *bytes, sf_count_t count, void *state) {
    Overrun *overrun = state;
    sf_count_t done = 0;
    for (size_t got = 1; got && done < count; done += got, overrun->position += got)
        got = read_some(overrun, (uint8_t *)bytes + done, count - done);
    if (ferror(overrun->file))
        *overrun->warnings |= WARNING_TRUNCATED;
    return done;
}

static sf_count_t endless(void *state) {
    (void)state;
    return SF_COUNT_MAX / 2;
}

static sf_count_t tell(void *state) {
    return ((Overrun *)state)->position;
}

static sf_count_t stay(sf_count_t offset, int whence, void *state) {
    (void)offset, (void)whence;
    return tell(state);
}

// 0 if they vary, or if the container is of a kind whose end is not understood here.
static int sample_bytes(int format) {
    static const int containers[] = {SF_FORMAT_WAV, SF_FORMAT_WAVEX, SF_FORMAT_RF64, SF_FORMAT_AIFF,
                                     SF_FORMAT_AU};
    static const int sizes[] = {
        [SF_FORMAT_PCM_S8] = 1, [SF_FORMAT_PCM_U8] = 1, [SF_FORMAT_ULAW] = 1,
        [SF_FORMAT_ALAW] = 1,   [SF_FORMAT_PCM_16] = 2, [SF_FORMAT_PCM_24] = 3,
        [SF_FORMAT_PCM_32] = 4, [SF_FORMAT_FLOAT] = 4,  [SF_FORMAT_DOUBLE] = 8};
    size_t encoding = format & SF_FORMAT_SUBMASK;
    for (size_t i = 0; i < COUNT(containers) && encoding < COUNT(sizes); i++)
        if ((format & SF_FORMAT_TYPEMASK) == containers[i])
            return sizes[encoding];
    return 0;
}

Overrun *overrun_create(FILE *file, SNDFILE *sound, SF_INFO info, unsigned *warnings) {
    int64_t frame_bytes = (int64_t)sample_bytes(info.format) * info.channels;
    if (!frame_bytes)
        return NULL;
    Overrun *overrun = NEW(Overrun);
    *overrun =
        (Overrun){.file = file,
                  .warnings = warnings,
                  .has_big_endian_chunks = (info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_AIFF ||
                                           (info.format & SF_FORMAT_ENDMASK) == SF_ENDIAN_BIG,
                  .stated_end = info.frames < INT64_MAX / frame_bytes ? info.frames * frame_bytes
                                                                      : INT64_MAX};
    bool is_swapped = sf_command(sound, SFC_RAW_DATA_NEEDS_ENDSWAP, NULL, 0);
    bool is_big = is_swapped == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    info.format = SF_FORMAT_RAW | (is_big ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE) |
                  (info.format & SF_FORMAT_SUBMASK);
    SF_VIRTUAL_IO io = {.get_filelen = endless, .seek = stay, .read = read_bytes, .tell = tell};
    overrun->sound = sf_open_virtual(&io, SFM_READ, &info, overrun);
    return overrun;
}

void overrun_destroy(Overrun *overrun) {
    if (overrun)
        sf_close(overrun->sound);
    free(overrun);
}

SNDFILE *overrun_sound(const Overrun *overrun) {
    return overrun->sound;
}
