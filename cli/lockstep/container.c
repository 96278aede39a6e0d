// A run in lock-step within its programs' image. They must share memory with the sea, so the whole
// run goes into one container, where seajam is mounted with its own libraries.
#include "cli/launch/children.h"
#include "cli/launch/image.h"
#include "cli/launch/private_folder.h"
#include "cli/launch/provision.h"
#include "cli/lockstep/lockstep.h"
#include "lib/core/file.h"
#include "lib/core/interrupt.h"
#include "lib/core/json.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool are_alike(const char *a, const char *b) {
    return strcmp(a ?: "", b ?: "") == 0;
}

bool lockstep_check_images(const Scenario *scenario, Error *error) {
    const ProgramSpec *first = scenario->programs.items;
    EACH (program, scenario->programs) {
        if (!program->image)
            return BLAME(program->source, error,
                         "under --docker --lockstep it needs an `image`, or the command --image");
        if (!are_alike(program->image, first->image) || !are_alike(program->user, first->user))
            return BLAME(program->source, error,
                         "in lock-step, programs share one container, so its `image` and `user` "
                         "must be those of `%s`",
                         first->name);
    }
    return true;
}

// The image may run as any user. On the host, the private folder still keeps others out.
static bool furnish(const Scenario *scenario, const char *folder, Arena *arena, Error *error) {
    mode_t mask = umask(0);
    const char *run = arena_format(arena, "%s/run", folder);
    bool done = folder_create(arena_format(arena, "%s/results", run), error) &&
                scenario_save(scenario, run, error) &&
                image_write(folder, (char[IMAGE_NAME_BYTES]){0}, error);
    umask(mask);
    return done;
}

static Words docker_command(const Scenario *scenario, const Launch *how, const char *folder,
                            Arena *arena) {
    const ProgramSpec *program = scenario->programs.items;
    const char *words[] = {"docker",
                           "run",
                           "--rm",
                           "--pull=never",
                           "--network=none",
                           "--security-opt=no-new-privileges",
                           arena_format(arena, "--user=%s", program->user ?: ""),
                           arena_format(arena, "--volume=%s/root:" IMAGE_MOUNTED ":ro", folder),
                           arena_format(arena, "--volume=%s/run:" IMAGE_MOUNTED "-run", folder),
                           "--entrypoint=" IMAGE_MOUNTED IMAGE_LOADER, // NOLINT
                           program->image,
                           "--library-path",
                           IMAGE_MOUNTED "/lib",
                           IMAGE_MOUNTED "/bin/seajam",
                           "run",
                           IMAGE_MOUNTED "-run/scenario.yaml",
                           "--lockstep",
                           "--launched",
                           arena_format(arena, "--contained=%g", how->most_wall_s),
                           how->run.folder ? "--out=" IMAGE_MOUNTED "-run/results" : "--no-out"};
    Words command = {0};
    for (size_t i = 0; i < COUNT(words); i++)
        *APPEND(command) = words[i];
    provision_add_run_options(&command, &how->run, arena);
    *APPEND(command) = NULL;
    return command;
}

// Docker's client passes a signal on to the container.
static int await_client(pid_t client) {
    int status;
    while (waitpid(client, &status, 0) < 0)
        if (interrupt_signal())
            kill(client, interrupt_signal());
    return status;
}

// The lines of JSON that `seajam run --launched` has printed.
static bool read_answers(int output, int wait_status, json_t **summary, Error *error) {
    char *fate = child_fate(wait_status);
    bool is_bad_input = WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == STATUS_BAD_INPUT;
    error_set(error, STATUS_FAILED, "`docker run` %s", fate);
    free(fate);
    lseek(output, 0, SEEK_SET);
    FILE *lines = fdopen(dup(output), "r");
    for (json_t *line; lines && (line = json_loadf(lines, JSON_DISABLE_EOF_CHECK, NULL));
         json_decref(line)) {
        *summary = *summary ?: json_incref(json_object_get(line, "summary"));
        const char *cause = text_at(line, "error");
        if (cause)
            error_set(error, is_bad_input ? STATUS_BAD_INPUT : STATUS_FAILED, "%s", cause);
    }
    if (lines)
        fclose(lines);
    return *summary && wait_status == 0;
}

// Only plain files are taken, since the programs could have put anything there.
static bool copy_result(int from, const char *name, const char *path, Error *error) {
    struct stat status;
    int source = openat(from, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool copied = true;
    if (source >= 0 && fstat(source, &status) == 0 && S_ISREG(status.st_mode)) {
        int target = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        ssize_t size = target;
        while (size >= 0 && (size = sendfile(target, source, NULL, INT32_MAX)) > 0)
            continue;
        copied = (size == 0 && close(target) == 0) || file_blame(path, errno, error);
    }
    if (source >= 0)
        close(source);
    return copied;
}

static bool copy_results(const char *from, const char *to, Arena *arena, Error *error) {
    int descriptor = open(from, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!folder)
        return file_blame(from, errno, error);
    bool copied = true;
    for (const struct dirent *entry; copied && (entry = readdir(folder));)
        copied = copy_result(descriptor, entry->d_name,
                             arena_format(arena, "%s/%s", to, entry->d_name), error);
    closedir(folder);
    return copied;
}

static bool play(const Scenario *scenario, const Launch *how, const char *folder, Arena *arena,
                 json_t **summary, Error *error) {
    Words command = docker_command(scenario, how, folder, arena);
    int output = memfd_create("output", MFD_CLOEXEC);
    pid_t client;
    bool done = child_start(command.items, -1, output, -1, &client, error) &&
                read_answers(output, await_client(client), summary, error);
    close(output);
    free(command.items);
    return (!how->run.folder || copy_results(arena_format(arena, "%s/run/results", folder),
                                             how->run.folder, arena, done ? error : &(Error){0})) &&
           done;
}

bool launch_lockstep_in_image(const Scenario *scenario, const Launch *how, json_t **summary,
                              Error *error) {
    PrivateFolder folder;
    if (!docker_find_images(scenario, error) || !private_folder_create(&folder, NULL, NULL, error))
        return false;
    Arena arena = {0};
    bool done = furnish(scenario, folder.path, &arena, error) &&
                play(scenario, how, folder.path, &arena, summary, error);
    private_folder_remove(&folder);
    arena_release(&arena);
    return done;
}

// The image's folder may not be writable, so ports with relative paths go where any user may write.
bool lockstep_settle_in(Scenario *scenario, Error *error) {
    char *here = getcwd(NULL, 0);
    EACH (program, scenario->programs)
        program->folder = arena_format(&scenario->memory, "%s", here ?: "/");
    free(here);
    return chdir("/dev/shm") == 0 || file_blame("/dev/shm", errno, error);
}
