// What an actor that is not a shipped one says of itself as it joins.
#include "channel-emu/engine/setup.h"
#include "lib/core/json.h"
#include "lib/core/utf8.h"

#include <ctype.h>

enum { MOST_NAMED = 4 };

// The name will be printed on a terminal.
static char *printable(const char *name) {
    char *text = text_format("%.100s", name);
    for (char *letter = text; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = '?';
    return text;
}

void emulator_introduce(Emulator *emulator, unsigned actor, const char *behaviour,
                        bool wants_sinr) {
    Platform *platform = &emulator->platforms.items[actor];
    free(platform->behaviour);
    platform->behaviour = *behaviour ? printable(behaviour) : NULL;
    if (emulator->reports_sinr || platform->spec.role != ROLE__NODE ||
        !(wants_sinr || (platform->behaviour && platform->spec.node.levels_db.count)))
        return;
    emulator->reports_sinr = true;
    EACH (other, emulator->platforms)
        setup_update(emulator, other);
}

static void add_name(json_t *names, const char *name) {
    if (name && json_object_size(names) < MOST_NAMED)
        json_object_set_new_nocheck(names, name, json_null());
}

void introductions_amend(const Emulator *emulator, const Platform *first, json_t *entry) {
    const Platform *end = emulator->platforms.items + emulator->platforms.count;
    const char *shipped = text_at(entry, "behaviour"), *name;
    json_t *names = json_object(), *unused;
    for (const Platform *one = first; one < end && one->spec.first_of_entry == first->index; one++)
        add_name(names, one->behaviour ?: shipped);
    Arena arena = {0};
    const char *all = NULL;
    json_object_foreach (names, name, unused)
        all = all ? arena_format(&arena, "%s, %s", all, name) : name;
    if (all)
        json_object_set_new(entry, "behaviour", utf8_json(all));
    arena_release(&arena);
    json_decref(names);
}
