#include "cli/launch/private_folder.h"

#include "lib/core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    remove(path);
    return 0;
}

static void remove_tree(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static _Noreturn void be_janitor(const char *path, const int lifeline[2], Chore *chore,
                                 void *context) {
    // Whoever kills the launcher's process group, or all of its name, must miss this process.
    setsid();
    prctl(PR_SET_NAME, "janitor");
    close(lifeline[1]);
    TEMP_FAILURE_RETRY(read(lifeline[0], &(char){0}, 1));
    if (chore && access(path, F_OK) == 0)
        chore(context, path);
    remove_tree(path);
    _exit(STATUS_OK);
}

static bool hire_janitor(PrivateFolder *folder, Chore *chore, void *context, Error *error) {
    int lifeline[2] = {-1, -1};
    bool hired = (pipe2(lifeline, O_CLOEXEC) == 0 && (folder->janitor = fork()) >= 0) ||
                 FAIL(error, STATUS_FAILED, "cannot start a process: %s", strerror(errno));
    if (folder->janitor == 0)
        be_janitor(folder->path, lifeline, chore, context);
    close(lifeline[0]);
    folder->lifeline = lifeline[1];
    return hired;
}

bool private_folder_create(PrivateFolder *folder, Chore *chore, void *context, Error *error) {
    const char *parent = getenv("TMPDIR");
    *folder = (PrivateFolder){text_format("%s/seajam-XXXXXX", parent && *parent ? parent : "/tmp"),
                              -1, -1};
    if (!mkdtemp(folder->path)) {
        error_set(error, STATUS_FAILED, "cannot make %s: %s", folder->path, strerror(errno));
        free(folder->path);
        return false;
    }
    if (hire_janitor(folder, chore, context, error))
        return true;
    private_folder_remove(folder);
    return false;
}

void private_folder_remove(PrivateFolder *folder) {
    remove_tree(folder->path);
    close(folder->lifeline);
    if (folder->janitor > 0)
        TEMP_FAILURE_RETRY(waitpid(folder->janitor, NULL, 0));
    free(folder->path);
}
