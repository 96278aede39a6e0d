// Each list ends in spaces, which new items replace. When those run out, a copy with more of them
// is renamed over the file.
#include "lib/recordings/growing_json.h"

#include "lib/core/clock.h"
#include "lib/core/file.h"
#include "lib/core/memory.h"

#include <errno.h>
#include <unistd.h>

// A kill can cut a write short only where a page ends, and no system's pages are smaller.
enum { PAGE_BYTES = 4096 };

typedef struct {
    off_t start, end, limit; // its items lie before `end`, and then spaces
} Region;

struct GrowingJson {
    const char *path;
    char *frame[GROWING_LISTS + 1];
    FILE *file;
    Region lists[GROWING_LISTS];
};

static bool copy_items(const GrowingJson *json, const Region *list, FILE *draft) {
    char block[16 * PAGE_BYTES];
    for (off_t at = list->start; at < list->end;) {
        ssize_t size = pread(fileno(json->file), block, earlier(sizeof block, list->end - at), at);
        if (size <= 0 || !fwrite(block, size, 1, draft))
            return false;
        at += size;
    }
    return true;
}

// With room, each list can double before the next copy.
static bool write_copy(const GrowingJson *json, bool with_room, FILE *draft, Region *lists) {
    for (size_t i = 0; i < GROWING_LISTS; i++) {
        fputs(json->frame[i], draft);
        lists[i].start = ftello(draft);
        if (!copy_items(json, &json->lists[i], draft))
            return false;
        lists[i].end = ftello(draft);
        lists[i].limit =
            with_room ? 2 * lists[i].end - lists[i].start + 2 * PAGE_BYTES : lists[i].end;
        for (off_t at = lists[i].end; at < lists[i].limit; at++)
            putc_unlocked(' ', draft);
    }
    fputs(json->frame[GROWING_LISTS], draft);
    return fflush(draft) == 0 && !ferror(draft);
}

static bool rewrite(GrowingJson *json, bool with_room, Error *error) {
    char *draft_path = text_format("%s.part", json->path);
    FILE *draft = file_open(draft_path, "w+be");
    Region lists[GROWING_LISTS];
    bool written = (draft && write_copy(json, with_room, draft, lists) &&
                    rename(draft_path, json->path) == 0) ||
                   file_blame(json->path, errno, error);
    FILE *spent = written ? json->file : draft;
    if (spent)
        fclose(spent);
    if (written) {
        json->file = draft;
        memcpy(json->lists, lists, sizeof lists);
    } else {
        remove(draft_path);
    }
    free(draft_path);
    return written;
}

static void destroy(GrowingJson *json) {
    for (size_t i = 0; i < COUNT(json->frame); i++)
        free(json->frame[i]);
    free(json);
}

GrowingJson *growing_json_create(const char *path, const char *const frame[GROWING_LISTS + 1],
                                 Error *error) {
    GrowingJson *json = NEW(GrowingJson);
    json->path = path;
    for (size_t i = 0; i < COUNT(json->frame); i++)
        json->frame[i] = text_format("%s", frame[i]);
    if (rewrite(json, true, error))
        return json;
    destroy(json);
    return NULL;
}

bool growing_json_append(GrowingJson *json, unsigned list, const char *item, Error *error) {
    Region *region = &json->lists[list];
    char text[PAGE_BYTES];
    off_t size =
        snprintf(text, sizeof text, "%s\n  %s", region->end > region->start ? "," : "", item);
    if (region->end + 2 * size > region->limit && !rewrite(json, true, error))
        return false;
    off_t last_page = (region->end + size - 1) / PAGE_BYTES * PAGE_BYTES;
    off_t at = later(region->end, last_page);
    if (file_write_at(fileno(json->file), at, text, size) < (size_t)size)
        return file_blame(json->path, errno, error);
    region->end = at + size;
    return true;
}

bool growing_json_close(GrowingJson *json, Error *error) {
    rewrite(json, false, &(Error){0}); // if the spaces must stay, it is whole all the same
    bool closed = file_close(json->file, json->path, error);
    destroy(json);
    return closed;
}
