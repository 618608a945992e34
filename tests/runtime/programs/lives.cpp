// The ways in which processes and threads start and end.
#include "modes.h"

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

// A call that any test can recognise.
static void mark(size_t label)
{
    void *memory = nullptr;
    HIP(hipMalloc(&memory, label));
}

static void marks(char **arguments)
{
    for (; *arguments; arguments++)
        mark(std::strtoul(*arguments, nullptr, 10));
}

static void dies(char **how)
{
    const rlimit none = {0, 0};

    setrlimit(RLIMIT_CORE, &none);
    mark(1);
    if (std::strcmp(*how, "abort") == 0)
        std::abort();
    if (std::strcmp(*how, "_exit") == 0)
        _exit(7);
    // A shell starts its background jobs with SIGINT ignored.
    std::signal(std::atoi(*how), SIG_DFL);
    std::raise(std::atoi(*how));
}

// The runtime writes its answer to a page that cannot be written.
static void dies_in_call(char **)
{
    const rlimit none = {0, 0};
    void *page = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    setrlimit(RLIMIT_CORE, &none);
    mark(1);
    (void)hipMemGetInfo(static_cast<size_t *>(page), static_cast<size_t *>(page));
}

static void jumps_out_of_call(char **)
{
    static sigjmp_buf landing;
    static auto *page =
        static_cast<int *>(mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    int device;

    std::signal(SIGSEGV, [](int) { siglongjmp(landing, 1); });
    if (sigsetjmp(landing, 1) == 0)
        (void)hipGetDevice(page);
    HIP(hipGetDevice(&device));
}

static void waits(char **)
{
    mark(1);
    std::printf("%d\n", getpid());
    std::fflush(stdout);
    for (;;)
        pause();
}

static void shows_handlers(char **)
{
    sigset_t blocked;

    mark(1);
    sigprocmask(SIG_BLOCK, nullptr, &blocked);
    for (int number = 1; number < 32; number++) {
        struct sigaction action = {};
        sigaction(number, nullptr, &action);
        std::printf("%d %d %d %d\n", number, action.sa_handler == SIG_DFL,
                    action.sa_handler == SIG_IGN, sigismember(&blocked, number));
    }
}

static void expect_child(pid_t child, int expected_status)
{
    int status = -1;
    EXPECT(waitpid(child, &status, 0) == child && status == expected_status);
}

// A child cannot use a runtime that its parent has started, but it can name errors.
static void forks(char **)
{
    mark(1);
    pid_t child = fork();
    for (int i = 0; i < 1000; i++)
        (void)hipGetErrorName(child ? hipErrorNotReady : hipErrorOutOfMemory);
    if (!child)
        _exit(0);
    expect_child(child, 0);
    mark(2);
}

static void forks_workers(char **)
{
    (void)hipGetErrorName(hipSuccess);
    for (size_t label : {1, 2}) {
        pid_t child = fork();
        if (!child) {
            mark(label);
            if (label == 2)
                std::raise(SIGKILL);
            std::exit(0);
        }
        expect_child(child, label == 2 ? SIGKILL : 0);
    }
}

static void execs(char **command)
{
    mark(1);
    EXPECT(chdir("/") == 0);
    execv(command[0], command);
    std::exit(71);
}

static void late_calls(char **)
{
    static pthread_key_t key;

    mark(1);
    pthread_key_create(&key, [](void *) { mark(3); });
    std::thread([] {
        HIP(hipSetDevice(1));
        mark(2);
        pthread_setspecific(key, &key);
    }).join();
    std::atexit([] { mark(4); });
}

static void uploads(char **count)
{
    for (int i = 0; i < std::atoi(*count); i++) {
        std::vector<int> values = ramp(65536, i);
        int *copy = upload(values);
        EXPECT(download(copy, values.size()) == values);
        HIP(hipFree(copy));
    }
}

struct Kill {
    timer_t timer;
    uint64_t after_calls;
    itimerspec delay;
};

// Each call carries its number. Once it has returned, the count in a shared file says so.
static void count_calls(int worker, std::atomic<uint64_t> *finished, const Kill &kill)
{
    int answer;

    (void)hipDeviceGetAttribute(&answer, hipDeviceAttributeWarpSize, worker);
    for (uint64_t call = 0;; *finished = ++call) {
        if (worker == 0 && call == kill.after_calls)
            EXPECT(timer_settime(kill.timer, 0, &kill.delay, nullptr) == 0);
        if (call % 3 == 0)
            (void)hipDeviceGet(&answer, static_cast<int>(call));
        else if (call % 3 == 1)
            (void)hipSetDevice(static_cast<int>(call));
        else
            (void)hipGetErrorName(hipSuccess);
        // Lets the other threads in, and keeps the archive small. The kill should find calls going.
        if (call % 64 == 63 && (call < kill.after_calls || call > kill.after_calls + 256))
            usleep(call > 1024 ? 10000 : 100);
    }
}

// Usage: FILE THREADS CALLS NANOSECONDS. After so many calls, the first worker sets a timer, which
// kills at any instruction.
static void killed_by_timer(char **arguments)
{
    int file = open(arguments[0], O_RDWR | O_CREAT | O_TRUNC, 0600);
    EXPECT(file >= 0 && ftruncate(file, 4096) == 0);
    auto *counts = static_cast<std::atomic<uint64_t> *>(
        mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
    Kill kill = {
        nullptr, std::strtoul(arguments[2], nullptr, 10), {{0, 0}, {0, std::atol(arguments[3])}}};
    sigevent event = {};

    event.sigev_signo = SIGKILL;
    HIP(hipInit(0));
    EXPECT(timer_create(CLOCK_MONOTONIC, &event, &kill.timer) == 0);
    for (int i = 0; i < std::atoi(arguments[1]); i++)
        std::thread(count_calls, i, &counts[i], kill).detach();
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    return run_mode(argc, argv,
                    {MODE(marks), MODE(dies), MODE(dies_in_call), MODE(waits),
                     MODE(jumps_out_of_call), MODE(shows_handlers), MODE(forks),
                     MODE(forks_workers), MODE(execs), MODE(late_calls), MODE(uploads),
                     MODE(killed_by_timer)});
}
