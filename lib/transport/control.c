#include "lib/transport/control.h"

#include "lib/core/file.h"
#include "lib/core/json.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sodium.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { KEY_FORMAT = 1, SEARCHED_LEVELS = 2, BACKLOG = 64, ANSWER_LIMIT_S = 60 };

void secret_draw(char secret[SECRET_TEXT_BYTES]) {
    uint8_t bytes[SECRET_TEXT_BYTES / 2];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(secret, SECRET_TEXT_BYTES, bytes, sizeof bytes);
}

bool secret_matches(const char secret[SECRET_TEXT_BYTES], const char *given) {
    return given && strlen(given) == SECRET_TEXT_BYTES - 1 &&
           sodium_memcmp(secret, given, SECRET_TEXT_BYTES - 1) == 0;
}

static int open_folder(int parent, const char *name) {
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

// A socket's path may be only 107 bytes long, so it goes by the folder's descriptor.
static struct sockaddr_un address_in(int folder) {
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" CONTROL_SOCKET_NAME,
             folder);
    return address;
}

static int new_socket(void) {
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static bool write_key(int folder, const char *secret) {
    int file = openat(folder, CONTROL_KEY_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    bool written = dprintf(file, "{\"format\": %d, \"secret\": \"%s\"}\n", KEY_FORMAT, secret) > 0;
    return close(file) == 0 && written;
}

int control_listen(const char *folder, const char secret[SECRET_TEXT_BYTES], Error *error) {
    int place = open_folder(AT_FDCWD, folder), listener = new_socket();
    struct sockaddr_un address = address_in(place);
    bool listens = place >= 0 && listener >= 0 && write_key(place, secret) &&
                   fchmod(listener, 0600) == 0 &&
                   bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
                   listen(listener, BACKLOG) == 0;
    if (!listens) {
        error_set(error, STATUS_FAILED, "cannot make a socket in %s: %s", folder, strerror(errno));
        close(listener);
        control_remove(folder);
    }
    close(place);
    return listens ? listener : -1;
}

void control_remove(const char *folder) {
    int place = open_folder(AT_FDCWD, folder);
    if (place < 0)
        return;
    unlinkat(place, CONTROL_SOCKET_NAME, 0);
    unlinkat(place, CONTROL_KEY_NAME, 0);
    close(place);
}

typedef struct {
    ControlLine *line;
    char *found[2]; // the first folders that answered
    char *forbidden;
} Search;

static bool knock(Search *search, int folder, const char *path) {
    int line = new_socket();
    struct sockaddr_un address = address_in(folder);
    bool answers = connect(line, (struct sockaddr *)&address, sizeof address) == 0;
    if (!answers && errno == EACCES && !search->forbidden)
        search->forbidden = text_format("%s", path);
    if (answers)
        search->found[search->found[0] != NULL] = text_format("%s", path);
    if (answers && !search->found[1])
        search->line->lines.socket = line;
    else
        close(line);
    return answers;
}

// It closes the folder.
static void search_in(Search *search, int folder, const char *path, int levels) {
    DIR *entries = fdopendir(folder);
    bool goes_deeper =
        !knock(search, folder, path) && levels && faccessat(folder, "summary.json", F_OK, 0) != 0;
    for (const struct dirent *entry;
         goes_deeper && !search->found[1] && (entry = readdir(entries));) {
        int inner = *entry->d_name == '.' ? -1 : open_folder(folder, entry->d_name);
        if (inner < 0)
            continue;
        char *inner_path = text_format("%s/%s", path, entry->d_name);
        search_in(search, inner, inner_path, levels - 1);
        free(inner_path);
    }
    closedir(entries);
}

// The parser's own message is left out, because it could quote the secret.
static bool read_key(const char *folder, char secret[SECRET_TEXT_BYTES], Error *error) {
    char *path = text_format("%s/" CONTROL_KEY_NAME, folder);
    json_t *key = json_load_file(path, 0, NULL);
    const char *text = text_at(key, "secret");
    bool read =
        text || FAIL(error, STATUS_BAD_INPUT, "%s: not a control key that can be read", path);
    if (read)
        snprintf(secret, SECRET_TEXT_BYTES, "%s", text);
    json_decref(key);
    free(path);
    return read;
}

static bool dial(const char *folder, int levels, ControlLine *line, Error *error) {
    *line = (ControlLine){{-1}};
    int top = open_folder(AT_FDCWD, folder);
    if (top < 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s: %s", folder, strerror(errno));
    Search search = {line};
    search_in(&search, top, folder, levels);
    bool dialled = false;
    if (search.found[1])
        error_set(error, STATUS_BAD_INPUT, "several runs are going, as in %s and %s; name one",
                  search.found[0], search.found[1]);
    else if (search.found[0])
        dialled = read_key(search.found[0], line->secret, error);
    else if (search.forbidden)
        error_set(error, STATUS_BAD_INPUT, "the run in %s is another user's", search.forbidden);
    else
        error_set(error, STATUS_BAD_INPUT,
                  "no real-time run is going in %s; start one with --realtime or --view", folder);
    if (dialled)
        snprintf(line->folder, sizeof line->folder, "%s", search.found[0]);
    else
        json_lines_close(&line->lines);
    free(search.found[0]);
    free(search.found[1]);
    free(search.forbidden);
    return dialled;
}

bool control_dial(const char *folder, ControlLine *line, Error *error) {
    return dial(folder, 0, line, error);
}

bool control_seek(const char *folder, ControlLine *line, Error *error) {
    return dial(folder, SEARCHED_LEVELS, line, error);
}

bool control_send(ControlLine *line, const char *verb, json_t *argument) {
    json_t *request = json_pack("{s:s,s:o}", "key", line->secret, verb, argument);
    bool sent = request && json_lines_send(&line->lines, request);
    json_decref(request);
    return sent;
}

json_t *control_await(ControlLine *line, Error *error) {
    JsonLines *lines = &line->lines;
    json_t *message = NULL;
    while (!json_lines_next(lines, &message)) {
        struct pollfd waited = {lines->socket, lines->unsent.count ? POLLIN | POLLOUT : POLLIN};
        if (poll(&waited, 1, 1000 * ANSWER_LIMIT_S) == 0) {
            error_set(error, STATUS_FAILED, "the run has not answered in %d s, but may yet act",
                      ANSWER_LIMIT_S);
            return NULL;
        }
        json_lines_flush(lines);
        if (!json_lines_receive(lines))
            break;
    }
    if (!message)
        error_set(error, STATUS_FAILED, "the run has ended");
    return message;
}
