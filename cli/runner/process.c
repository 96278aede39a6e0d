#include "cli/runner/process.h"

#include "cli/launch/children.h"
#include "lib/core/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// A helper, such as the end of a pipeline, may take a moment to follow its parent.
static const int64_t linger_ns = 300 * MILLISECOND_NS, grace_ns = 2 * SECOND_NS;

static _Noreturn void become(char *const *words, int output, int failures) {
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execvp(words[0], words);
    _exit(write(failures, &errno, sizeof errno) > 0);
}

bool process_start(Process *process, char *const *words, Error *error) {
    prctl(PR_SET_CHILD_SUBREAPER, true); // so that even a daemon stays a descendant
    int output[2] = {-1, -1}, failures[2] = {-1, -1};
    pid_t child = pipe2(output, O_CLOEXEC) == 0 && pipe2(failures, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0)
        become(words, output[1], failures[1]);
    int failure = child < 0 ? errno : 0;
    close(output[1]);
    close(failures[1]);
    TEMP_FAILURE_RETRY(read(failures[0], &failure, sizeof failure));
    close(failures[0]);
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    *process = (Process){failure ? 0 : child, output[0]};
    return !failure || FAIL(error, STATUS_FAILED, "%.200s: %s", words[0], strerror(failure));
}

// Those that left its process group become children of this process as their parents end. Gives
// the number of children.
static unsigned signal_all(const Process *process, int number) {
    Children children = children_list();
    EACH (child, children)
        if (getpgid(*child) != process->leader)
            kill(*child, number);
    kill(-process->leader, number);
    free(children.items);
    return children.count;
}

static unsigned ask_to_end(Process *process) {
    process->signalled_ns = wall_clock_ns();
    unsigned count = signal_all(process, SIGTERM);
    signal_all(process, SIGCONT);
    return count;
}

void process_stop(Process *process) {
    if (!process->leader || process->exited_ns || process->stopped)
        return;
    process->stopped = true;
    ask_to_end(process);
}

bool process_tend(Process *process) {
    int64_t now_ns = wall_clock_ns();
    int status;
    pid_t child;
    while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
        if (child == process->leader) {
            process->wait_status = status;
            process->exited_ns = now_ns;
        }
    }
    if (child < 0 || !process->leader)
        return false;
    if (process->signalled_ns && now_ns > process->signalled_ns + grace_ns)
        signal_all(process, SIGKILL);
    else if (!process->signalled_ns && process->exited_ns &&
             now_ns > process->exited_ns + linger_ns)
        process->left = ask_to_end(process);
    return true;
}
