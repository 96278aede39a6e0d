// `waits` lists its cases, and `waits CASE` prints how long one took by its own clock, in ms. Each
// should take SPAN, and fails if a call gives anything but what Linux does.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <mqueue.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <termios.h>
#include <threads.h>
#include <unistd.h>

enum { SPAN_MS = 1000, FLOOD_BYTES = 8 << 20 };
static const struct timespec span = {1}, half = {0, 500000000};

static int ends[2]; // of a pipe, unless the case makes them something else
static char buffer[FLOOD_BYTES];
static volatile sig_atomic_t handled;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphore;
static uint32_t word;

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static const struct timespec *after_span(clockid_t clock) {
    static struct timespec time;
    clock_gettime(clock, &time);
    time.tv_sec++;
    return &time;
}

static void *act_later(void *action) {
    nanosleep(&span, NULL);
    ((void (*)(void))action)();
    return NULL;
}

static pthread_t later(void (*action)(void)) {
    pthread_t thread;
    pthread_create(&thread, NULL, act_later, (void *)action);
    return thread;
}

static void nothing(void) {
}

static void put_line(void) {
    handled = write(ends[1], "a\n", 2) == 2;
}

static void count_signal(int number) {
    (void)number;
    handled++;
}

static sigset_t *alarm_set(void) {
    static sigset_t set;
    sigaddset(&set, SIGALRM);
    return &set;
}

static void handle_alarm(void (*handler)(int), int flags) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

static struct {
    const char *name;
    bool (*run)(void);
} cases[100];
static size_t case_count;

#define CASE(name)                                                                                 \
    static bool case_##name(void);                                                                 \
    __attribute__((constructor)) static void add_##name(void) {                                    \
        cases[case_count++] = (__typeof__(*cases)){#name, case_##name};                            \
    }                                                                                              \
    static bool case_##name(void)

// ---- Sleeps and clocks ----

CASE(sleep) {
    return sleep(1) == 0;
}

CASE(short_sleeps) {
    return usleep(250000) == 0 && thrd_sleep(&half, NULL) == 0 &&
           syscall(SYS_nanosleep, &(struct timespec){0, 250000000}, NULL) == 0;
}

CASE(sleep_until) {
    struct timeval before, after;
    gettimeofday(&before, NULL);
    clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, after_span(CLOCK_REALTIME), NULL);
    gettimeofday(&after, NULL);
    return after.tv_sec > before.tv_sec && labs(time(NULL) - after.tv_sec) < 30;
}

CASE(spin_on_the_clock) {
    for (double end_ms = now_ms() + SPAN_MS; now_ms() < end_ms;)
        continue;
    return true;
}

CASE(spin_on_yield) {
    later(put_line);
    while (!handled)
        sched_yield();
    return true;
}

CASE(spin_on_read) {
    later(put_line);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    while (read(ends[0], buffer, 1) < 0)
        continue;
    return *buffer == 'a';
}

// ---- Descriptors ----

CASE(poll_times_out) {
    return poll(&(struct pollfd){ends[0], POLLIN}, 1, SPAN_MS) == 0;
}

CASE(poll) {
    later(put_line);
    return poll(&(struct pollfd){ends[0], POLLIN}, 1, -1) == 1;
}

CASE(select_times_out) {
    fd_set set = {0};
    FD_SET(ends[0], &set);
    struct timeval left = {1};
    return select(ends[0] + 1, &set, NULL, NULL, &left) == 0 && !FD_ISSET(ends[0], &set) &&
           !timerisset(&left);
}

CASE(select) {
    later(put_line);
    fd_set set = {0};
    FD_SET(ends[0], &set);
    struct timeval left = {100};
    return select(ends[0] + 1, &set, NULL, NULL, &left) == 1 && FD_ISSET(ends[0], &set) &&
           left.tv_sec < 100 && left.tv_sec > 50;
}

CASE(epoll) {
    later(put_line);
    struct epoll_event event = {EPOLLIN | EPOLLET};
    int set = epoll_create1(0);
    epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event);
    return epoll_wait(set, &event, 1, 1) == 0 && epoll_wait(set, &event, 1, -1) == 1;
}

CASE(readv) {
    later(put_line);
    return readv(ends[0], (struct iovec[]){{buffer, 1}, {buffer + 1, 9}}, 2) == 2;
}

CASE(fgets) {
    later(put_line);
    return fgets(buffer, 9, fdopen(ends[0], "r")) && strcmp(buffer, "a\n") == 0;
}

static void drain(void) {
    static char sink[4096];
    while (read(ends[0], sink, sizeof sink) > 0)
        continue;
}

CASE(full_pipe) {
    later(drain);
    return writev(ends[1], (struct iovec[]){{buffer, 100000}, {buffer, 100000}}, 2) == 200000 &&
           fwrite(buffer, 200000, 1, fdopen(ends[1], "w")) == 1;
}

static void count_event(void) {
    eventfd_write(ends[0], 7);
}

CASE(eventfd) {
    eventfd_t count;
    ends[0] = eventfd(0, 0);
    later(count_event);
    return eventfd_read(ends[0], &count) == 0 && count == 7;
}

static void write_named_pipe(void) {
    ends[1] = open(buffer, O_WRONLY);
    put_line();
}

CASE(named_pipe) {
    sprintf(buffer, "pipe-%d", getpid());
    mkfifo(buffer, 0600);
    later(write_named_pipe);
    FILE *stream = fopen(buffer, "r");
    return stream && fgetc(stream) == 'a';
}

static void unlock_file(void) {
    flock(ends[0], LOCK_UN);
}

CASE(flock) {
    ends[0] = open("lock", O_CREAT | O_RDONLY, 0600);
    flock(ends[0], LOCK_EX);
    later(unlock_file);
    return flock(open("lock", O_RDONLY), LOCK_EX) == 0;
}

CASE(message_queue) {
    sprintf(buffer, "/seajam-test-%d", getpid());
    mqd_t queue = mq_open(buffer, O_CREAT | O_RDWR, 0600, NULL);
    mq_unlink(buffer);
    return mq_timedreceive(queue, buffer, sizeof buffer, NULL, after_span(CLOCK_REALTIME)) < 0 &&
           errno == ETIMEDOUT;
}

// ---- Terminals ----

static void open_terminal(cc_t least, cc_t tenths) {
    ends[1] = posix_openpt(O_RDWR | O_NOCTTY);
    unlockpt(ends[1]);
    ends[0] = ioctl(ends[1], TIOCGPTPEER, O_RDWR | O_NOCTTY);
    struct termios mode;
    tcgetattr(ends[0], &mode);
    cfmakeraw(&mode);
    mode.c_cc[VMIN] = least;
    mode.c_cc[VTIME] = tenths;
    tcsetattr(ends[0], TCSANOW, &mode);
}

CASE(vtime) {
    open_terminal(0, 10);
    return read(ends[0], buffer, 9) == 0;
}

CASE(vtime_cut_short) {
    open_terminal(0, 250);
    later(put_line);
    return read(ends[0], buffer, 9) == 2;
}

CASE(vtime_between_bytes) {
    open_terminal(5, 10);
    put_line();
    return read(ends[0], buffer, 9) == 2;
}

CASE(vmin) {
    open_terminal(4, 0);
    put_line();
    later(put_line);
    return read(ends[0], buffer, 9) == 4;
}

// ---- Sockets ----

static struct sockaddr_in address;

static int bound_socket(int type) {
    int made = socket(AF_INET, type, 0);
    address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    if (made < 0 || bind(made, (struct sockaddr *)&address, sizeof address) != 0)
        exit(1);
    getsockname(made, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return made;
}

static void dial(void) {
    ends[1] = socket(AF_INET, SOCK_STREAM, 0);
    if (ends[1] < 0 || connect(ends[1], (struct sockaddr *)&address, sizeof address) != 0)
        exit(1);
}

static void connect_ends(void) {
    int listener = bound_socket(SOCK_STREAM);
    listen(listener, 1);
    dial();
    ends[0] = accept(listener, NULL, NULL);
}

CASE(receive_time_out) {
    int made = bound_socket(SOCK_DGRAM);
    setsockopt(made, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){1}, sizeof(struct timeval));
    return recv(made, buffer, 9, 0) < 0 && errno == EAGAIN;
}

CASE(send_time_out) {
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    while (send(ends[1], buffer, 4096, MSG_DONTWAIT) > 0)
        continue;
    setsockopt(ends[1], SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){1}, sizeof(struct timeval));
    return send(ends[1], buffer, 4096, 0) < 0 && errno == EAGAIN;
}

static void send_empty_datagram(void) {
    sendto(ends[0], "", 0, 0, (struct sockaddr *)&address, sizeof address);
}

CASE(empty_datagram) {
    ends[0] = bound_socket(SOCK_DGRAM);
    later(send_empty_datagram);
    struct sockaddr_in from = {0};
    return recvfrom(ends[0], buffer, 9, 0, (struct sockaddr *)&from, &(socklen_t){sizeof from}) ==
               0 &&
           from.sin_port == address.sin_port;
}

CASE(accept) {
    int listener = bound_socket(SOCK_STREAM);
    listen(listener, 1);
    later(dial);
    return accept(listener, NULL, NULL) >= 0;
}

CASE(wait_for_all) {
    connect_ends();
    put_line();
    later(put_line);
    return recv(ends[0], buffer, 4, MSG_WAITALL) == 4;
}

CASE(full_socket) {
    connect_ends();
    later(drain);
    return send(ends[1], buffer, sizeof buffer, 0) == sizeof buffer;
}

// ---- Timers and signals ----

CASE(timerfd) {
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    timerfd_settime(timer, 0, &(struct itimerspec){{0, 250000000}, {0, 250000000}}, NULL);
    usleep(600000);
    uint64_t total = 0, reads = 0;
    for (uint64_t count; total < 4 && read(timer, &count, sizeof count) > 0; reads++)
        total += count;
    return reads <= 3;
}

CASE(timerfd_at_a_date) {
    int timer = timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK);
    timerfd_settime(timer, TFD_TIMER_ABSTIME,
                    &(struct itimerspec){.it_value = *after_span(CLOCK_REALTIME)}, NULL);
    return poll(&(struct pollfd){timer, POLLIN}, 1, -1) == 1;
}

CASE(closed_timerfd) {
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    timerfd_settime(timer, 0, &(struct itimerspec){.it_value = half}, NULL);
    close(timer);
    return dup(ends[1]) == timer && case_poll_times_out();
}

CASE(alarm) {
    handle_alarm(count_signal, 0);
    return alarm(9) == 0 && alarm(1) == 9 && pause() < 0 && handled == 1;
}

CASE(alarm_interrupts_read) {
    handle_alarm(count_signal, 0);
    alarm(1);
    return read(ends[0], buffer, 1) < 0 && errno == EINTR;
}

CASE(alarm_restarts_read) {
    handle_alarm(count_signal, SA_RESTART);
    ualarm(100000, 0);
    later(put_line);
    return read(ends[0], buffer, 1) == 1;
}

CASE(alarm_interrupts_sleep) {
    handle_alarm(count_signal, SA_RESTART);
    alarm(1);
    struct timespec left;
    return nanosleep(&(struct timespec){100}, &left) < 0 && left.tv_sec < 100 && left.tv_sec > 50;
}

static sigjmp_buf escape;

static void jump(int number) {
    siglongjmp(escape, number); // NOLINT: as the classic TFTP client does
}

CASE(alarm_jumps_out) {
    handle_alarm(jump, 0);
    if (sigsetjmp(escape, true))
        return nanosleep(&half, NULL) == 0;
    ualarm(500000, 0);
    pause();
    return false;
}

CASE(interval_timer) {
    handle_alarm(count_signal, 0);
    sigset_t none;
    sigprocmask(SIG_BLOCK, alarm_set(), &none);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200000}, {0, 200000}}, NULL);
    while (handled < 5)
        sigsuspend(&none);
    return true;
}

CASE(posix_timer) {
    sigprocmask(SIG_BLOCK, alarm_set(), NULL);
    timer_t timer;
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){{42}, SIGALRM, SIGEV_SIGNAL}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value = span}, NULL);
    siginfo_t news;
    return sigwaitinfo(alarm_set(), &news) == SIGALRM && news.si_value.sival_int == 42;
}

static void post_on_time(union sigval value) {
    sem_post(value.sival_ptr);
}

CASE(timer_thread) {
    timer_t timer;
    struct sigevent event = {{.sival_ptr = &semaphore},
                             .sigev_notify = SIGEV_THREAD,
                             .sigev_notify_function = post_on_time};
    timer_create(CLOCK_REALTIME, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value = span}, NULL);
    return sem_wait(&semaphore) == 0;
}

CASE(signalfd) {
    sigprocmask(SIG_BLOCK, alarm_set(), NULL);
    alarm(1);
    return read(signalfd(-1, alarm_set(), 0), buffer, 128) == 128;
}

CASE(signal_wait_times_out) {
    return sigtimedwait(alarm_set(), NULL, &span) < 0 && errno == EAGAIN;
}

// ---- Threads ----

CASE(join) {
    pthread_t thread = later(nothing);
    return pthread_tryjoin_np(thread, NULL) == EBUSY && pthread_join(thread, NULL) == 0;
}

static void signal_condition(void) {
    pthread_mutex_lock(&mutex);
    pthread_cond_signal(&condition);
    pthread_mutex_unlock(&mutex);
}

CASE(condition) {
    pthread_mutex_lock(&mutex);
    later(signal_condition);
    return pthread_cond_wait(&condition, &mutex) == 0 && pthread_mutex_trylock(&mutex) == EBUSY;
}

CASE(condition_times_out) {
    pthread_mutex_lock(&mutex);
    return pthread_cond_timedwait(&condition, &mutex, after_span(CLOCK_REALTIME)) == ETIMEDOUT;
}

CASE(monotonic_condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&condition, &attributes);
    pthread_mutex_lock(&mutex);
    return pthread_cond_timedwait(&condition, &mutex, after_span(CLOCK_MONOTONIC)) == ETIMEDOUT;
}

static void post(void) {
    sem_post(&semaphore);
}

CASE(semaphore) {
    later(post);
    return sem_wait(&semaphore) == 0;
}

CASE(semaphore_times_out) {
    return sem_clockwait(&semaphore, CLOCK_MONOTONIC, after_span(CLOCK_MONOTONIC)) < 0 &&
           errno == ETIMEDOUT;
}

static void *hold_locks(void *unused) {
    pthread_mutex_lock(&mutex);
    pthread_rwlock_wrlock(&rwlock);
    post();
    nanosleep(&half, NULL);
    pthread_mutex_unlock(&mutex);
    nanosleep(&half, NULL);
    pthread_rwlock_unlock(&rwlock);
    return unused;
}

CASE(locks) {
    pthread_create(&(pthread_t){0}, NULL, hold_locks, NULL);
    sem_wait(&semaphore);
    return pthread_mutex_lock(&mutex) == 0 && pthread_rwlock_rdlock(&rwlock) == 0;
}

CASE(mutex_times_out) {
    pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    pthread_mutex_lock(&checked);
    pthread_mutex_lock(&mutex);
    return pthread_mutex_lock(&checked) == EDEADLK &&
           pthread_mutex_timedlock(&mutex, after_span(CLOCK_REALTIME)) == ETIMEDOUT;
}

static void meet(void) {
    pthread_barrier_wait(&barrier);
}

CASE(barrier) {
    pthread_barrier_init(&barrier, NULL, 2);
    later(meet);
    return pthread_barrier_wait(&barrier) <= 0;
}

static void wake_futex(void) {
    word = 1;
    syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
}

CASE(futex) {
    later(wake_futex);
    long woken = syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL);
    return woken == 0 && syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL) < 0 &&
           errno == EAGAIN;
}

CASE(futex_times_out) {
    return syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, 0, after_span(CLOCK_MONOTONIC),
                   NULL, FUTEX_BITSET_MATCH_ANY) < 0 &&
           errno == ETIMEDOUT;
}

CASE(cancel) {
    void *result;
    pthread_t thread = later(drain);
    return sleep(1) == 0 && pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0 &&
           result == PTHREAD_CANCELED;
}

static int sleep_and_return(void *unused) {
    (void)unused;
    return thrd_sleep(&span, NULL) + 5;
}

CASE(c11_threads) {
    thrd_t thread;
    int result;
    return thrd_create(&thread, sleep_and_return, NULL) == thrd_success &&
           thrd_join(thread, &result) == thrd_success && result == 5;
}

// ---- Child processes ----

static bool ends_with(pid_t child, int expected) {
    int status;
    return waitpid(child, &status, 0) == child && status == expected;
}

CASE(fork) {
    pid_t child = fork();
    if (!child)
        _exit((int)sleep(1) + 3);
    return ends_with(child, W_EXITCODE(3, 0));
}

CASE(spawn_with_no_environment) {
    pid_t child;
    return posix_spawnp(&child, "sleep", NULL, NULL, (char *[]){"sleep", "1", NULL},
                        (char *[]){NULL}) == 0 &&
           ends_with(child, 0);
}

CASE(alarm_outlives_exec) {
    pid_t child = fork();
    if (!child && alarm(1) == 0)
        execlp("sleep", "sleep", "100", NULL);
    return ends_with(child, SIGALRM);
}

CASE(kill) {
    pid_t child = fork();
    if (!child)
        pause();
    return sleep(1) == 0 && kill(child, SIGKILL) == 0 && ends_with(child, SIGKILL);
}

CASE(system) {
    return system("timeout 1 sleep 100") == W_EXITCODE(124, 0); // NOLINT
}

CASE(popen) {
    FILE *output = popen("sleep 1; echo a | tr a b", "r"); // NOLINT
    return fgetc(output) == 'b' && pclose(output) == 0;
}

CASE(shared_semaphore) {
    sem_t *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sem_init(shared, true, 0);
    if (!fork())
        _exit((int)sleep(1) + sem_post(shared) + (int)sleep(0));
    return sem_wait(shared) == 0;
}

CASE(shared_condition) {
    struct {
        pthread_mutex_t mutex;
        pthread_cond_t condition;
    } *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_cond_init(&shared->condition, &attributes);
    if (!fork())
        _exit((int)sleep(1) + pthread_cond_signal(&shared->condition) + (int)sleep(0));
    pthread_mutex_lock(&shared->mutex);
    return pthread_cond_wait(&shared->condition, &shared->mutex) == 0 &&
           pthread_cond_destroy(&shared->condition) == 0;
}

int main(int argc, char **argv) {
    sem_init(&semaphore, false, 0);
    for (size_t i = 0; i < case_count; i++) {
        if (argc < 2) {
            puts(cases[i].name);
        } else if (strcmp(argv[1], cases[i].name) == 0) {
            double start_ms = now_ms();
            bool passed = pipe(ends) == 0 && cases[i].run();
            printf("%.3f\n", now_ms() - start_ms);
            fflush(stdout);
            _exit(!passed);
        }
    }
    return argc > 1;
}
