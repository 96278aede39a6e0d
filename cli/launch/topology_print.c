// compose.yaml, in the form that both Compose v2 and docker-compose 1.29 read.
#include "cli/launch/topology.h"

#include "cli/launch/programs.h"
#include "lib/scenario/ports.h"
#include "lib/transport/keys.h"
#include "lib/transport/program.h"

#define PORT "5555"      // the emulator's, within the topology
#define GUEST "/.seajam" // where seajam's files are in a program's container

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

static void print_words(FILE *file, const char *key, Words words) {
    fprintf(file, "    %s: [", key);
    EACH (word, words) {
        fputs(word == words.items ? "" : ", ", file);
        print_text(file, *word);
    }
    fputs("]\n", file);
}

static void print_key(FILE *file, const char *name, const char *target) {
    char *key = key_path("./keys", name);
    print_mount(file, key, target, true);
    free(key);
}

static void begin_service(FILE *file, const Topology *topology, const char *name) {
    fprintf(file, "\n  \"%s\":\n", name);
    if (topology->project)
        fprintf(file, "    container_name: %s-%s\n", topology->project, name);
}

// It ends within `volumes`, with the service's own key as the first.
static void print_confined(FILE *file, const char *key_name, Words command) {
    fputs("    <<: *confined\n", file);
    print_words(file, "command", command);
    fputs("    volumes:\n", file);
    print_key(file, key_name, "/key");
}

// Ports and the programs that use them share the emulator's network, and so one loopback, as they
// would on a host. Gives the emulator's endpoint.
static const char *print_network(FILE *file, const Topology *topology, bool shares, Arena *arena) {
    fprintf(file, "    depends_on: [%s]\n", topology->channel);
    if (shares)
        fprintf(file, "    network_mode: \"service:%s\"\n", topology->channel);
    else
        fputs("    networks: [sea]\n", file);
    return arena_format(arena, "tcp://%s:" PORT, shares ? "127.0.0.1" : topology->channel);
}

// A launcher judges the run itself.
static Words channel_command(const Topology *topology, Arena *arena) {
    const char *launched[] = {"seajam-channel", "scenario.yaml", "--key=/key", "--launched"};
    const char *alone[] = {"seajam", "test", "scenario.yaml", "--serve=/key"};
    Words command = {0};
    for (size_t i = 0; i < COUNT(alone); i++)
        *APPEND(command) = topology->project ? launched[i] : alone[i];
    *APPEND(command) = "--bind=tcp://0.0.0.0:" PORT;
    if (!topology->project || topology->how->run.folder)
        *APPEND(command) = topology->project ? "--out=results" : "--out-under=results";
    provision_add_run_options(&command, &topology->how->run, arena);
    return command;
}

static void print_channel(FILE *file, const Topology *topology, Arena *arena) {
    Words command = channel_command(topology, arena);
    begin_service(file, topology, topology->channel);
    print_confined(file, CHANNEL_KEY_NAME, command);
    free(command.items);

    print_mount(file, "./scenario.yaml", "/scenario.yaml", true);
    print_mount(file, topology->results, "/results", false);
    for (const NamedFile *named = topology->scenario->files; named; named = named->next)
        print_mount(file, arena_format(arena, "./%s", named->copy),
                    arena_format(arena, "/%s", named->copy), true);
    fputs("    build: image\n", file);
    if (topology->project)
        fputs("    stdin_open: true\n", file);
    fputs("    stop_grace_period: 2m # to save its results\n", file);
    fprintf(file, "    networks: [%s]\n", topology->port ? "sea, shore" : "sea");
    if (topology->port)
        fprintf(file, "    ports: [\"%s:%u:" PORT "\"] # for the external actors\n",
                topology->address, topology->port);
}

static void print_actor(FILE *file, const Topology *topology, const ActorSpec *actor,
                        Arena *arena) {
    begin_service(file, topology, actor->name);
    const char *endpoint = print_network(file, topology, actor_has_port(actor), arena);
    const char *terminal = terminal_address(topology->scenario, actor, arena);
    Words command = {0};
    *APPEND(command) = role_program(actor->role);
    *APPEND(command) = arena_format(arena, "--connect=%s", endpoint);
    *APPEND(command) = "--key=/key";
    if (terminal)
        *APPEND(command) = arena_format(arena, "--port=" TCP_SCHEME "%s", terminal);
    if (topology->project)
        *APPEND(command) = "--quiet";
    print_confined(file, actor->name, command);
    free(command.items);
}

// The image keeps its own user, folder and environment. The runner brings its own libraries.
static void print_program(FILE *file, const Topology *topology, const ProgramSpec *program,
                          Arena *arena) {
    const Scenario *scenario = topology->scenario;
    begin_service(file, topology, program->name);
    fprintf(file,
            "    image: \"%s\"\n"
            "    pull_policy: never\n"
            "    security_opt: [\"no-new-privileges:true\"]\n"
            "    entrypoint: [" GUEST IMAGE_LOADER ", --library-path, " GUEST "/lib, " GUEST
            "/bin/seajam-runner]\n",
            program->image);
    if (program->user) {
        fputs("    user: ", file);
        print_text(file, program->user);
        fputc('\n', file);
    }
    Placement placement = {true,
                           print_network(file, topology, scenario_needs_real_time(scenario), arena),
                           GUEST ".key", GUEST "-actor.key"};
    Words command = {0};
    add_runner_arguments(&command, scenario, program, &placement, arena);
    print_words(file, "command", command);
    free(command.items);
    fputs("    volumes:\n", file);
    print_mount(file, "./image/root", GUEST, true);
    print_key(file, program->name, placement.key);
    if (program->plays)
        print_key(file, program->plays, placement.played_key);
}

void topology_print(FILE *file, const Topology *topology) {
    fprintf(
        file,
        "# Written by `seajam compose`. `docker compose up` runs scenario.yaml to its end, and\n"
        "# saves it in a new folder under results/. Each container holds only its own key.\n"
        "# With `--exit-code-from %s`, it exits with the status of `seajam test`.\n"
        "x-confined: &confined\n"
        "  image: \"%s\" # built from image/\n"
        "  pull_policy: never\n"
        "  user: \"%u:%u\"\n"
        "  read_only: true\n"
        "  cap_drop: [ALL]\n"
        "  security_opt: [\"no-new-privileges:true\"]\n"
        "\n"
        "networks:\n"
        "  sea: {internal: true}\n",
        topology->channel, topology->image, topology->user, topology->group);
    if (topology->port)
        fputs("  shore: {} # Docker publishes no port from an internal network\n", file);
    fputs("\nservices:", file);
    Arena arena = {0};
    print_channel(file, topology, &arena);
    EACH (actor, topology->scenario->actors)
        if (!actor->external)
            print_actor(file, topology, actor, &arena);
    EACH (program, topology->scenario->programs)
        if (program->image)
            print_program(file, topology, program, &arena);
    arena_release(&arena);
}
