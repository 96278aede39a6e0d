#include "cli/launch/topology.h"

#include "cli/launch/programs.h"
#include "lib/core/file.h"
#include "lib/scenario/ports.h"
#include "lib/transport/address.h"
#include "lib/transport/keys.h"

#include <errno.h>
#include <netdb.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { UNPRIVILEGED_ID = 65534, KEY_LIMIT_BYTES = 4 << 20 };

static bool check_contents(const Topology *topology, Error *error) {
    const Scenario *scenario = topology->scenario;
    EACH (program, scenario->programs)
        if (!program->image && !topology->project)
            return BLAME(program->source, error,
                         "to be a service, it needs an `image`, or the command --image");
    EACH (actor, scenario->actors) {
        if (actor->role == ROLE__NODE && actor->node.tun && !actor->external)
            return BLAME(actor->source, error,
                         "its `tun` would be shut in a container; give it `external: true`, and "
                         "start it on the host with the command that is then printed");
    }
    return programs_check_ports(scenario, true, error);
}

static void warn_of_shut_ports(const Scenario *scenario) {
    EACH (program, scenario->programs)
        if (program->image)
            return;
    EACH (actor, scenario->actors)
        if (actor_has_port(actor) && !actor->external)
            fprintf(stderr,
                    "The port of %s is within the topology, for programs with an `image`. To have "
                    "it on the host, give it `external: true`.\n",
                    actor->name);
}

static bool has_peer_on_host(const Scenario *scenario) {
    EACH (actor, scenario->actors)
        if (joins_by_hand(scenario, actor))
            return true;
    EACH (program, scenario->programs)
        if (!program->image)
            return true;
    return false;
}

// The port that the system would give for the address, if this host has it; else 0.
static unsigned try_address(const char *host, const char *port) {
    struct addrinfo *found, hints = {AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    if (getaddrinfo(host, port, &hints, &found) != 0)
        return 0;
    struct sockaddr_in6 bound = {0}; // IPv4 has its port in the same place
    int probe = socket(found->ai_family, SOCK_STREAM, 0);
    if (bind(probe, found->ai_addr, found->ai_addrlen) == 0)
        getsockname(probe, (struct sockaddr *)&bound, &(socklen_t){sizeof bound});
    close(probe);
    freeaddrinfo(found);
    return ntohs(bound.sin6_port);
}

static bool choose_port(Topology *topology, Error *error) {
    if (!has_peer_on_host(topology->scenario))
        return true;
    const char *endpoint = topology->how->bind ?: "tcp://127.0.0.1:*";
    char host[INET6_ADDRSTRLEN] = "";
    bool bracketed = sscanf(endpoint, "tcp://[%45[^]]]%c", host, &(char){0}) == 2;
    if (!bracketed)
        sscanf(endpoint, "tcp://%45[^:]", host);
    const char *address = strcmp(host, "*") == 0 ? "0.0.0.0" : host;
    snprintf(topology->address, sizeof topology->address, bracketed ? "[%s]" : "%s", address);
    unsigned free_port = try_address(address, "0");
    topology->port = address_port(endpoint) ?: free_port;
    return free_port ||
           FAIL(error, STATUS_BAD_INPUT,
                "cannot listen on `%s`: write tcp://ADDRESS:PORT, with an address of this host",
                endpoint);
}

// The containers run as the user, so that the results are the user's; but never as root.
static void choose_names(Topology *topology) {
    topology->user = getuid() ?: UNPRIVILEGED_ID;
    topology->group = getuid() ? getgid() : UNPRIVILEGED_ID;
    topology->channel = "channel";
    EACH (actor, topology->scenario->actors)
        if (strcasecmp(actor->name, "channel") == 0)
            topology->channel = "channel.emulator"; // no other name can be this
    EACH (program, topology->scenario->programs)
        if (strcasecmp(program->name, "channel") == 0)
            topology->channel = "channel.emulator";
}

static const char *within(const Topology *topology, const char *name, Arena *arena) {
    return *name == '/' ? name : arena_format(arena, "%s/%s", topology->folder, name);
}

static bool is_free(const Topology *topology, const char *name, Arena *arena, Error *error) {
    const char *path = within(topology, name, arena);
    return lstat(path, &(struct stat){0}) != 0 ||
           FAIL(error, STATUS_BAD_INPUT, "%s exists; name another folder", path);
}

static bool check_room(const Topology *topology, Arena *arena, Error *error) {
    const char *names[] = {"compose.yaml", "scenario.yaml", "keys", "image", topology->results};
    bool has_room = true;
    for (size_t i = 0; i < COUNT(names); i++)
        has_room = has_room && is_free(topology, names[i], arena, error);
    for (const NamedFile *file = topology->scenario->files; file; file = file->next)
        has_room = has_room && is_free(topology, file->copy, arena, error);
    return has_room &&
           (*topology->folder || FAIL(error, STATUS_BAD_INPUT, "the folder has an empty name"));
}

static bool hand_over(const Topology *topology, const char *path, Error *error) {
    return getuid() || lchown(path, topology->user, topology->group) == 0 ||
           FAIL(error, STATUS_FAILED, "cannot give %s to the containers' user: %s", path,
                strerror(errno));
}

// A lasting key is copied over the new one, so that the original can keep its owner.
static bool place_key(const Topology *topology, const char *name, Arena *arena, Error *error) {
    const char *path = arena_format(arena, "%s/keys/%s.key", topology->folder, name);
    if (!topology->how->keys)
        return hand_over(topology, path, error);
    size_t size;
    char *key = file_read(arena_format(arena, "%s/%s.key", topology->how->keys, name),
                          KEY_LIMIT_BYTES, &size, error);
    bool copied = key && file_write(path, key, size, error) && chmod(path, 0600) == 0;
    free(key);
    return copied && hand_over(topology, path, error);
}

// An image may run as any user. On the host, the keys' folder still keeps others out.
static bool share_key(const Topology *topology, const char *name, Arena *arena, Error *error) {
    const char *path = arena_format(arena, "%s/keys/%s.key", topology->folder, name);
    return place_key(topology, name, arena, error) &&
           (chmod(path, 0644) == 0 || file_blame(path, errno, error));
}

static bool write_keys(const Topology *topology, Arena *arena, Error *error) {
    bool written =
        provision_write_keys(topology->scenario, within(topology, "keys", arena), error) &&
        place_key(topology, CHANNEL_KEY_NAME, arena, error);
    EACH (actor, topology->scenario->actors)
        if (!actor->external)
            written = written && place_key(topology, actor->name, arena, error);
        else if (topology->how->keys)
            remove(arena_format(arena, "%s/keys/%s.key", topology->folder, actor->name));
    EACH (program, topology->scenario->programs)
        if (program->image)
            written = written && share_key(topology, program->name, arena, error) &&
                      (!program->plays || share_key(topology, program->plays, arena, error));
    return written;
}

static bool write_scenario(const Topology *topology, Arena *arena, Error *error) {
    bool written = scenario_save(topology->scenario, topology->folder, error) &&
                   hand_over(topology, within(topology, "scenario.yaml", arena), error);
    for (const NamedFile *file = topology->scenario->files; file; file = file->next)
        written = written && hand_over(topology, within(topology, file->copy, arena), error);
    return written;
}

static bool write_compose_file(const Topology *topology, const char *path, Error *error) {
    FILE *file = file_create(path, error);
    if (file)
        topology_print(file, topology);
    return file && file_close(file, path, error);
}

bool topology_write(Topology *topology, Error *error) {
    const Scenario *scenario = topology->scenario;
    const char *folder = topology->folder, *keys = topology->how->keys;
    choose_names(topology);
    Arena arena = {0};
    const char *results = within(topology, topology->results, &arena);
    bool written = check_contents(topology, error) && choose_port(topology, error) &&
                   (!keys || provision_check_keys(scenario, keys, error)) &&
                   check_room(topology, &arena, error) && folder_create(folder, error) &&
                   folder_create(results, error) && hand_over(topology, results, error) &&
                   write_scenario(topology, &arena, error) && write_keys(topology, &arena, error) &&
                   image_write(within(topology, "image", &arena), topology->image, error) &&
                   write_compose_file(topology, within(topology, "compose.yaml", &arena), error);
    arena_release(&arena);
    if (written)
        warn_of_shut_ports(scenario);
    return written;
}

char *topology_endpoint(const Topology *topology) {
    return text_format("tcp://%s:%u", topology->address, topology->port);
}
