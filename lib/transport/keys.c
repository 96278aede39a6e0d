#include "lib/transport/keys.h"

#include "lib/core/file.h"
#include "lib/core/json.h"
#include "lib/core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <zmq.h>

enum { KEY_FILE_LIMIT = 4 << 20 };

char *key_path(const char *folder, const char *name) {
    return text_format("%s/%s.key", folder, name);
}

bool key_file_write(const char *path, json_t *content, Error *error) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool written =
        descriptor >= 0 || FAIL(error, STATUS_FAILED, "cannot write %s: %s", path, strerror(errno));
    if (written) {
        FILE *file = fdopen(descriptor, "w");
        json_dumpf(content, file, JSON_INDENT(2));
        fputc('\n', file);
        written = file_close(file, path, error);
    }
    json_decref(content);
    return written;
}

static bool write_key(const char *folder, const char *name, json_t *content, Error *error) {
    char *path = key_path(folder, name);
    bool written = key_file_write(path, content, error);
    free(path);
    return written;
}

bool keys_create(const char *folder, const char *const *names, size_t count, Error *error) {
    char channel_public[KEY_TEXT_BYTES], channel_secret[KEY_TEXT_BYTES];
    if (zmq_curve_keypair(channel_public, channel_secret) != 0)
        return FAIL(error, STATUS_FAILED, "this ZeroMQ was built without CURVE");
    json_t *actors = json_object();
    bool written = true;
    for (size_t i = 0; written && i < count; i++) {
        char public_key[KEY_TEXT_BYTES], secret_key[KEY_TEXT_BYTES];
        zmq_curve_keypair(public_key, secret_key);
        json_object_set_new(actors, names[i], json_string(public_key));
        written = write_key(folder, names[i],
                            json_pack("{s:i,s:s,s:s,s:s,s:s}", "format", KEY_FORMAT, "name",
                                      names[i], "public_key", public_key, "secret_key", secret_key,
                                      "channel_key", channel_public),
                            error);
    }
    written = written && write_key(folder, CHANNEL_KEY_NAME,
                                   json_pack("{s:i,s:s,s:O}", "format", KEY_FORMAT, "secret_key",
                                             channel_secret, "actors", actors),
                                   error);
    json_decref(actors);
    return written;
}

// The parser's own message is left out, because it could quote a secret.
json_t *key_file_read(const char *path, Error *error) {
    size_t size;
    char *text = file_read(path, KEY_FILE_LIMIT, &size, error);
    if (!text)
        return NULL;
    json_t *file = json_loadb(text, size, 0, NULL);
    free(text);
    if (json_integer_value(json_object_get(file, "format")) == KEY_FORMAT)
        return file;
    error_set(error, STATUS_BAD_INPUT, "%s: not a key file that this seajam can read", path);
    json_decref(file);
    return NULL;
}

static bool copy_key(const json_t *file, const char *member, char *key) {
    const char *text = text_at(file, member);
    uint8_t bytes[32];
    return text && strlen(text) == KEY_TEXT_BYTES - 1 && zmq_z85_decode(bytes, text) &&
           memcpy(key, text, KEY_TEXT_BYTES);
}

bool actor_key_read(const char *path, ActorKey *key, Error *error) {
    json_t *file = key_file_read(path, error);
    if (!file)
        return false;
    const char *name = text_at(file, "name");
    bool whole = name && copy_key(file, "public_key", key->public_key) &&
                 copy_key(file, "secret_key", key->secret_key) &&
                 copy_key(file, "channel_key", key->channel_key);
    if (whole)
        snprintf(key->name, sizeof key->name, "%s", name);
    json_decref(file);
    return whole || FAIL(error, STATUS_BAD_INPUT, "%s: not an actor's key", path);
}

bool channel_key_read(const char *path, ChannelKey *key, Error *error) {
    json_t *file = key_file_read(path, error);
    if (!file)
        return false;
    json_t *actors = json_object_get(file, "actors");
    bool whole = json_is_object(actors) && copy_key(file, "secret_key", key->secret_key);
    key->actors = whole ? json_incref(actors) : NULL;
    json_decref(file);
    return whole || FAIL(error, STATUS_BAD_INPUT, "%s: not the channel emulator's key", path);
}
