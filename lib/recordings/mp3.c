// libsndfile stops where it guessed that an MP3 would end, and with no Xing frame to go by, it
// guesses from the first frame's bit rate. So its decoder is called directly.
#include "lib/recordings/formats.h"

#include <mpg123.h>
#include <unistd.h>

// Even a good guess at the length is out by this much.
enum { SLACK_FRAMES = 4096 };

typedef struct {
    FILE *file;
    mpg123_handle *decoder;
    size_t frame_bytes;
    int64_t frames_stated;
    bool has_ended;
} Mp3;

static size_t mp3_read(Recording *recording, float *numbers, size_t frames) {
    Mp3 *mp3 = recording->decoder.state;
    size_t bytes = 0;
    if (mp3->has_ended || !frames)
        return 0;
    int status = mpg123_read(mp3->decoder, numbers, frames * mp3->frame_bytes, &bytes);
    mp3->has_ended = status != MPG123_OK;
    if (mp3->has_ended && status != MPG123_DONE)
        recording->warnings |= WARNING_TRUNCATED;
    frames = bytes / mp3->frame_bytes;
    if (recording->frames_read + (int64_t)frames > mp3->frames_stated + SLACK_FRAMES)
        recording->warnings |= WARNING_OVERRUN;
    return frames;
}

static void mp3_close(void *state) {
    Mp3 *mp3 = state;
    mpg123_delete(mp3->decoder);
    fclose(mp3->file);
    free(mp3);
}

bool mp3_open(Recording *recording, FILE *file, Error *error) {
    Mp3 *mp3 = NEW(Mp3);
    *mp3 = (Mp3){file, mpg123_new(NULL, NULL)};
    recording->decoder = (Decoder){mp3_read, mp3_close, mp3};
    mpg123_param(mp3->decoder, MPG123_ADD_FLAGS, MPG123_FORCE_FLOAT | MPG123_QUIET, 0);
    long rate_hz;
    int channels, encoding;
    lseek(fileno(file), 0, SEEK_SET);
    if (mpg123_open_fd(mp3->decoder, fileno(file)) != MPG123_OK ||
        mpg123_getformat(mp3->decoder, &rate_hz, &channels, &encoding) != MPG123_OK)
        return FAIL(error, STATUS_BAD_INPUT, "it is not an MP3 that can be read (%s)",
                    mpg123_strerror(mp3->decoder));
    recording->rate_hz = rate_hz;
    recording->channel_count = channels;
    mp3->frame_bytes = channels * sizeof(float);
    mp3->frames_stated = mpg123_length(mp3->decoder);
    long encoder_delay = -1; // known only from a Xing frame, whose length is no guess
    mpg123_getstate(mp3->decoder, MPG123_ENC_DELAY, &encoder_delay, NULL);
    recording->frames_expected = encoder_delay >= 0 ? mp3->frames_stated : 0;
    return true;
}
