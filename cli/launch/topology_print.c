// compose.yaml, in the form that both Compose v2 and docker-compose 1.29 read.
#include "cli/launch/topology.h"

#include "cli/launch/provision.h"
#include "lib/transport/keys.h"
#include "lib/transport/program.h"

#define PORT "5555" // the emulator's, within the topology

// In quotes, and safe from Compose's ${VARIABLES}.
static void print_text(FILE *file, const char *text) {
    fputc('"', file);
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++)
        if (*letter < ' ' || *letter == 0x7f || *letter == '"' || *letter == '\\')
            fprintf(file, "\\x%02x", *letter);
        else
            fprintf(file, *letter == '$' ? "$%c" : "%c", *letter);
    fputc('"', file);
}

static void print_mount(FILE *file, const char *source, const char *target, bool read_only) {
    fputs("      - {type: bind, source: ", file);
    print_text(file, source);
    fputs(", target: ", file);
    print_text(file, target);
    // Compose v2 joins the two with a colon, unless the mount has an option like this default one.
    if (strchr(source, ':') || strchr(target, ':'))
        fputs(", bind: {propagation: rprivate}", file);
    fputs(read_only ? ", read_only: true}\n" : "}\n", file);
}

// It ends within `volumes`, with the service's own key as the first.
static void print_service(FILE *file, const Topology *topology, const char *name,
                          const char *key_name, Words command) {
    fprintf(file, "\n  \"%s\":\n    <<: *confined\n", name);
    if (topology->project)
        fprintf(file, "    container_name: %s-%s\n", topology->project, name);
    EACH (word, command) {
        fputs(word == command.items ? "    command: [" : ", ", file);
        print_text(file, *word);
    }
    fputs("]\n    volumes:\n", file);
    char *key = key_path("./keys", key_name);
    print_mount(file, key, "/key", true);
    free(key);
}

// Each is mounted where the scenario says it is, so that the saved scenario reruns on the host.
static void print_models(FILE *file, const Scenario *scenario, Arena *arena) {
    json_t *mounted = json_object();
    EACH (actor, scenario->actors) {
        if (!has_model_file(actor) || json_object_get(mounted, actor->sniffer.model))
            continue;
        json_object_set_new(mounted, actor->sniffer.model, json_true());
        print_mount(file, arena_format(arena, "./models/%s.json", actor->name),
                    actor->sniffer.model, true);
    }
    json_decref(mounted);
}

static void print_channel(FILE *file, const Topology *topology, Arena *arena) {
    Words command = {0};
    *APPEND(command) = "seajam-channel";
    *APPEND(command) = "scenario.yaml";
    *APPEND(command) = "--key=/key";
    *APPEND(command) = "--bind=tcp://0.0.0.0:" PORT;
    if (!topology->project || topology->how->run.folder)
        *APPEND(command) = topology->project ? "--out=results" : "--out-under=results";
    if (topology->project)
        *APPEND(command) = "--launched";
    provision_add_run_options(&command, &topology->how->run, arena);
    print_service(file, topology, topology->channel, CHANNEL_KEY_NAME, command);
    free(command.items);

    print_mount(file, "./scenario.yaml", "/scenario.yaml", true);
    print_mount(file, topology->results, "/results", false);
    print_models(file, topology->scenario, arena);
    fputs("    build: image\n", file);
    if (topology->project)
        fputs("    stdin_open: true\n", file);
    if (topology->port)
        fprintf(file,
                "    networks: [sea, shore]\n"
                "    ports: [\"%s:%u:" PORT "\"] # for the external actors\n",
                topology->address, topology->port);
}

static void print_actor(FILE *file, const Topology *topology, const ActorSpec *actor,
                        Arena *arena) {
    const char *words[] = {role_program(actor->role),
                           arena_format(arena, "--connect=tcp://%s:" PORT, topology->channel),
                           "--key=/key", "--quiet"};
    size_t count = COUNT(words) - !topology->project;
    print_service(file, topology, actor->name, actor->name, (Words){words, count});
    fprintf(file, "    depends_on: [%s]\n", topology->channel);
}

void topology_print(FILE *file, const Topology *topology) {
    fprintf(
        file,
        "# Written by `seajam compose`. `docker compose up` runs scenario.yaml to its end, and\n"
        "# saves it in a new folder under results/. Each container holds only its own key.\n"
        "x-confined: &confined\n"
        "  image: \"%s\" # built from image/\n"
        "  pull_policy: never\n"
        "  user: \"%u:%u\"\n"
        "  read_only: true\n"
        "  cap_drop: [ALL]\n"
        "  security_opt: [\"no-new-privileges:true\"]\n"
        "  networks: [sea]\n"
        "\n"
        "networks:\n"
        "  sea: {internal: true}\n",
        topology->image, topology->user, topology->group);
    if (topology->port)
        fputs("  shore: {} # Docker publishes no port from an internal network\n", file);
    fputs("\nservices:", file);
    Arena arena = {0};
    print_channel(file, topology, &arena);
    EACH (actor, topology->scenario->actors)
        if (!actor->external)
            print_actor(file, topology, actor, &arena);
    arena_release(&arena);
}
