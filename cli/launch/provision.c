#include "cli/launch/provision.h"

#include "lib/core/file.h"
#include "lib/transport/keys.h"

#include <errno.h>
#include <sys/stat.h>

bool provision_write_keys(const Scenario *scenario, const char *folder, Error *error) {
    if (mkdir(folder, 0700) != 0)
        return FAIL(error, STATUS_BAD_INPUT, "cannot make %s: %s", folder, strerror(errno));
    Words names = {0};
    EACH (actor, scenario->actors)
        *APPEND(names) = actor->name;
    EACH (program, scenario->programs)
        *APPEND(names) = program->name;
    char *ignore = text_format("%s/.gitignore", folder);
    bool written =
        file_write(ignore, "*\n", 2, error) && keys_create(folder, names.items, names.count, error);
    free(ignore);
    free(names.items);
    return written;
}

static bool check_key(const char *name, bool is_used_here, const ChannelKey *channel,
                      const char *folder, Error *error) {
    if (!json_object_get(channel->actors, name))
        return FAIL(error, STATUS_BAD_INPUT, "%s has no key for `%s`; `seajam keys` makes new ones",
                    folder, name);
    char *path = key_path(folder, name);
    bool usable = !is_used_here || actor_key_read(path, &(ActorKey){0}, error);
    free(path);
    return usable;
}

bool provision_check_keys(const Scenario *scenario, const char *folder, Error *error) {
    ChannelKey channel = {0};
    char *path = key_path(folder, CHANNEL_KEY_NAME);
    bool usable = channel_key_read(path, &channel, error);
    EACH (actor, scenario->actors)
        usable = usable &&
                 check_key(actor->name, !joins_by_hand(scenario, actor), &channel, folder, error);
    EACH (program, scenario->programs)
        usable = usable && check_key(program->name, true, &channel, folder, error);
    json_decref(channel.actors);
    free(path);
    return usable;
}

void provision_add_run_options(Words *command, const RunOptions *run, Arena *arena) {
    if (run->speed)
        *APPEND(*command) = arena_format(arena, "--realtime=%.17g", run->speed);
    if (run->pcap)
        *APPEND(*command) = "--pcap";
    if (run->live || run->quiet)
        *APPEND(*command) = run->live ? "--live" : "--quiet";
}
