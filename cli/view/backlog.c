#include "cli/view/backlog.h"

#include "lib/core/memory.h"

#define EVENT_START "data: "
#define EVENT_END "\n\n"
#define JSON_FORM (JSON_COMPACT | JSON_REAL_PRECISION(15))

static int add_bytes(const char *bytes, size_t size, void *context) {
    Backlog *backlog = context;
    for (size_t i = 0; i < size; i++)
        backlog->ring[backlog->end++ % BACKLOG_BYTES] = bytes[i];
    return 0;
}

void backlog_add(Backlog *backlog, const json_t *update) {
    json_t *changes = json_deep_copy(json_object_get(update, "state"));
    backlog->state = backlog->state ?: json_object();
    json_object_update_recursive(backlog->state, changes);
    json_decref(changes);
    // Straight into the ring: a large text for each update would break up the heap without end.
    add_bytes(EVENT_START, strlen(EVENT_START), backlog);
    json_dump_callback(update, add_bytes, backlog, JSON_FORM);
    add_bytes(EVENT_END, strlen(EVENT_END), backlog);
}

char *backlog_opening(const Backlog *backlog) {
    json_t *message = json_pack("{s:b,s:O*}", "is_opening", true, "state", backlog->state);
    char *json = json_dumps(message, JSON_FORM),
         *event = text_format(EVENT_START "%s" EVENT_END, json);
    free(json);
    json_decref(message);
    return event;
}

// JSON holds no line's end, so only an event ends in two.
uint64_t backlog_start(const Backlog *backlog) {
    if (backlog->end <= BACKLOG_BYTES / 2)
        return 0;
    uint64_t place = backlog->end - BACKLOG_BYTES / 2;
    for (int line_ends = 0; line_ends < 2 && place < backlog->end; place++)
        line_ends = backlog->ring[place % BACKLOG_BYTES] == '\n' ? line_ends + 1 : 0;
    return place;
}

bool backlog_holds(const Backlog *backlog, uint64_t place) {
    return backlog->end - place <= BACKLOG_BYTES;
}

size_t backlog_read(const Backlog *backlog, uint64_t place, char *bytes, size_t most) {
    size_t size = 0;
    for (; size < most && place < backlog->end; size++)
        bytes[size] = backlog->ring[place++ % BACKLOG_BYTES];
    return size;
}
