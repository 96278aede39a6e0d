// The recordings that a scenario names: a jammer's sound, and the sea's noise.
#include "lib/scenario/reading/reading.h"

#include "lib/recordings/clip.h"

static Clip *read_clip(Reader *reader, Tree *name, uint64_t *fingerprint) {
    size_t size;
    char *bytes = read_named_file(reader, name, CLIP_LIMIT_BYTES, &size), *warning;
    if (!bytes)
        return NULL;
    *fingerprint = fingerprint_of(bytes, size);
    free(bytes);
    Error cause;
    Clip *clip = clip_load(name->text, reader->memory, &warning, &cause);
    if (!clip)
        tree_blame(name, reader->error, "%s: %s", name->text, cause.text);
    else if (warning)
        reader_warn(reader, NULL, "%s: %s", name->text, warning);
    free(warning);
    return clip;
}

bool read_jammer_recording(Reader *reader, const Field *field, Tree *value, void *target) {
    JammerSpec *jammer = &((ActorSpec *)((char *)target - field->member.offset))->jammer;
    jammer->clip = read_clip(reader, value, target);
    return jammer->clip;
}

bool read_noise_recording(Reader *reader, const Field *field, Tree *value, void *target) {
    RecordedNoise *noise = (RecordedNoise *)((char *)target - field->member.offset);
    Clip *clip = read_clip(reader, value, target);
    if (!clip)
        return false;
    clip_join_ends(clip);
    noise->clip = clip;
    noise->spectrum = clip->spectrum;
    return true;
}
