// The workloads of bench/run. Each prints what it measured as lines of JSON.
//
// To find the time that a recorder adds, a workload takes turns between two ways to the same
// function: the linked symbol, which recorders catch, and the runtime's own address, which they do
// not. Whatever else the machine is doing then weighs on both alike.
#include "case.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

static const size_t mebibyte = 1 << 20;
static const size_t upload_size = 16 * mebibyte;
static const long turns = 50;

__global__ void nothing(int *, int, float)
{
}

static void *find_uncaught(const char *name)
{
    using Lookup = void *(*)(void *, const char *);
    auto lookup = reinterpret_cast<Lookup>(dlsym(dlopen("libc.so.6", RTLD_NOW), "dlsym"));
    std::string runtime = "libamdhip64.so." + std::to_string(HIP_VERSION_MAJOR);
    void *function = lookup(dlopen(runtime.c_str(), RTLD_NOW | RTLD_NOLOAD), name);

    EXPECT(function);
    return function;
}

#define UNCAUGHT(function) reinterpret_cast<decltype(&(function))>(find_uncaught(#function))

// In processor time, so that waiting for a busy core does not count.
template <clockid_t clock = CLOCK_THREAD_CPUTIME_ID, typename Work>
static double nanoseconds(long count, Work work)
{
    timespec start, end;

    clock_gettime(clock, &start);
    for (long i = 0; i < count; i++)
        work();
    clock_gettime(clock, &end);
    return (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
}

template <typename Caught, typename Uncaught>
static double added_by_recorder(long count, Caught caught, Uncaught uncaught)
{
    double added = 0;

    for (long turn = 0; turn < turns; turn++) {
        added += nanoseconds(count / turns, caught);
        added -= nanoseconds(count / turns, uncaught);
    }
    return added / count;
}

static void query(long count, int thread_count)
{
    auto get_device = UNCAUGHT(hipGetDevice);
    std::vector<double> results(thread_count);
    std::vector<std::thread> threads;
    double sum = 0;

    HIP(hipInit(0));
    for (double &result : results) {
        threads.emplace_back([&] {
            int device;
            result = added_by_recorder(
                count, [&] { HIP(hipGetDevice(&device)); }, [&] { HIP(get_device(&device)); });
        });
    }
    for (int i = 0; i < thread_count; i++) {
        threads[i].join();
        sum += results[i];
    }
    std::printf("{\"added\": %f}\n", sum / thread_count);
}

static void crowd_memory(int *target)
{
    for (int i = 0; i < 16; i++) {
        char *staging = nullptr;
        HIP(hipHostMalloc(&staging, 64 * mebibyte, hipHostMallocDefault));
        std::memset(staging, i, 64 * mebibyte);
        HIP(hipMemcpy(target, staging, 256, hipMemcpyHostToDevice));
    }
    for (int i = 0; i < 100000; i++)
        device_array<int>(64);
}

// The three calls that the compiler makes of a launch with chevrons.
template <typename Push, typename Pop, typename Launch>
static void chevrons(Push push, Pop pop, Launch start, hipStream_t stream, void **arguments)
{
    dim3 grid, block;
    size_t shared;

    HIP(push(dim3(1), dim3(1), 0, stream));
    HIP(pop(&grid, &block, &shared, &stream));
    HIP(start(reinterpret_cast<const void *>(nothing), grid, block, arguments, shared, stream));
}

static void launch(long count, bool crowded, bool fresh)
{
    auto push = UNCAUGHT(__hipPushCallConfiguration);
    auto pop = UNCAUGHT(__hipPopCallConfiguration);
    auto start = UNCAUGHT(hipLaunchKernel);
    int *values = device_array<int>(64), amount = 1000;
    float factor = 2;
    void *arguments[] = {&values, &amount, &factor};
    hipStream_t stream;

    if (crowded)
        crowd_memory(values);
    HIP(hipStreamCreate(&stream));
    nothing<<<1, 1, 0, stream>>>(values, amount, factor);
    // HIP 5 keeps each launch's memory until someone waits, and page faults would drown the rest.
    auto wait_sometimes = [&, wait = UNCAUGHT(hipStreamSynchronize), launches = 0]() mutable {
        if (++launches % 50 == 0)
            HIP(wait(stream));
    };
    double added = added_by_recorder(
        count,
        [&] {
            wait_sometimes();
            amount += fresh;
            chevrons([](auto... all) { return __hipPushCallConfiguration(all...); },
                     [](auto... all) { return __hipPopCallConfiguration(all...); },
                     [](auto... all) { return hipLaunchKernel(all...); }, stream, arguments);
        },
        [&] {
            wait_sometimes();
            chevrons(push, pop, start, stream, arguments);
        });
    HIP(hipStreamSynchronize(stream));
    std::printf("{\"added\": %f}\n", added);
}

static void scramble(std::vector<uint64_t> &words)
{
    static uint64_t state = 1;

    for (uint64_t &word : words)
        word = state = state * 6364136223846793005u + 1442695040888963407u;
}

// A virtual machine may give up memory that lies idle, and whoever touches it next pays several
// times what a write() costs. This writes a file and drops it, and returns the time of the writing.
static double warm_page_cache(size_t size)
{
    std::vector<char> bytes(upload_size, 1);
    int file = open(".", O_WRONLY | O_TMPFILE, 0600);
    double time = nanoseconds<CLOCK_MONOTONIC>(
        size / upload_size, [&] { EXPECT(write(file, bytes.data(), upload_size) == upload_size); });

    close(file);
    return time;
}

static void upload(long count, bool fresh)
{
    auto copy = reinterpret_cast<decltype(&hipMemcpy)>(find_uncaught("hipMemcpy"));
    std::vector<uint64_t> words(upload_size / sizeof(uint64_t));
    uint64_t *device = device_array<uint64_t>(words.size());
    int file = open("written", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    double added = 0, written = 0;

    scramble(words);
    HIP(hipMemcpy(device, words.data(), upload_size, hipMemcpyHostToDevice));
    warm_page_cache(4 * count * upload_size);
    // Each starts with the bytes as warm as the others find them.
    auto timed = [&](auto work) {
        if (fresh)
            scramble(words);
        return nanoseconds(1, work);
    };
    for (long i = 0; i < count; i++) {
        added += timed(
            [&] { HIP(hipMemcpy(device, words.data(), upload_size, hipMemcpyHostToDevice)); });
        added -=
            timed([&] { HIP(copy(device, words.data(), upload_size, hipMemcpyHostToDevice)); });
        written += timed([&] { EXPECT(write(file, words.data(), upload_size) == upload_size); });
    }
    std::printf("{\"added\": %f, \"write\": %f}\n", added / count, written / count);
}

// The kernel could reach all of it, so capture must see that none has changed.
static void managed(long count, size_t size)
{
    std::vector<char> twin(size, 1);
    int *values;

    HIP(hipMallocManaged(&values, size));
    std::memset(values, 1, size);
    auto launch_and_wait = [&] {
        nothing<<<1, 1>>>(values, 0, 0);
        HIP(hipDeviceSynchronize());
    };
    launch_and_wait();
    for (long i = 0; i < count; i++) {
        // By the wall clock, since a recorder may share the work among threads.
        double launched = nanoseconds<CLOCK_MONOTONIC>(1, launch_and_wait);
        double compared = nanoseconds<CLOCK_MONOTONIC>(
            1, [&] { EXPECT(!std::memcmp(values, twin.data(), size)); });

        std::printf("{\"launch\": %f, \"memcmp\": %f}\n", launched, compared);
    }
}

static void uploads_alone(long count)
{
    std::vector<uint64_t> words(upload_size / sizeof(uint64_t));
    uint64_t *device = device_array<uint64_t>(words.size());

    for (long i = 0; i < count; i++) {
        scramble(words);
        HIP(hipMemcpy(device, words.data(), upload_size, hipMemcpyHostToDevice));
    }
}

// Memory in which no two blocks are alike, and launches before which a recorder may save it.
static void checkpoints(long count, size_t size)
{
    using Hash = unsigned __int128 (*)(const void *, size_t);
    auto hash =
        reinterpret_cast<Hash>(dlsym(dlopen("libxxhash.so.0", RTLD_NOW), "XXH3_128bits_dispatch"));
    auto copy = reinterpret_cast<decltype(&hipMemcpy)>(find_uncaught("hipMemcpy"));
    std::vector<uint64_t> words(upload_size / sizeof(uint64_t));
    char *device = device_array<char>(size);

    EXPECT(hash);
    for (size_t offset = 0; offset < size; offset += upload_size) {
        scramble(words);
        HIP(copy(device + offset, words.data(), upload_size, hipMemcpyHostToDevice));
    }
    // By the wall clock, since this is how long the program stands still.
    for (long i = 0; i < count; i++) {
        double hashed = nanoseconds<CLOCK_MONOTONIC>(1, [&] {
            for (size_t offset = 0; offset < size; offset += upload_size) {
                HIP(copy(words.data(), device + offset, upload_size, hipMemcpyDeviceToHost));
                hash(words.data(), upload_size);
            }
        });
        double written = 0;

        // The second launch takes the first checkpoint.
        if (i == 1) {
            warm_page_cache(size);
            written = warm_page_cache(size);
        }
        double launched = nanoseconds<CLOCK_MONOTONIC>(1, [] {
            nothing<<<1, 1>>>(nullptr, 0, 0);
            HIP(hipDeviceSynchronize());
        });

        std::printf("{\"launch\": %f, \"hash\": %f, \"write\": %f}\n", launched, hashed, written);
    }
}

static void queries_alone(long count)
{
    int device;

    for (long i = 0; i < count; i++)
        HIP(hipGetDevice(&device));
}

// A step of a language model's server: tokens in, many launches among their checks, a token out.
static void serve(long count)
{
    const long launches = 55, calls_around_launch = 18, other_calls = 10;
    int *values = upload(ramp(256, 0)), *tokens = pinned_array<int>(256), device;
    hipStreamCaptureStatus capturing;
    hipStream_t stream;
    hipEvent_t done;

    HIP(hipStreamCreate(&stream));
    HIP(hipEventCreateWithFlags(&done, hipEventDisableTiming));
    std::memset(tokens, 0, 1024);
    for (long step = 0; step < count / (launches * calls_around_launch + other_calls); step++) {
        tokens[0] = static_cast<int>(step);
        HIP(hipMemcpyAsync(values, tokens, 1024, hipMemcpyHostToDevice, stream));
        for (int i = 0; i < launches; i++) {
            for (int guard = 0; guard < 11; guard++)
                HIP(hipGetDevice(&device));
            HIP(hipSetDevice(device));
            HIP(hipStreamIsCapturing(stream, &capturing));
            nothing<<<1, 1, 0, stream>>>(values, i, 1.0f);
            HIP(hipGetLastError());
            HIP(hipPeekAtLastError());
        }
        HIP(hipMemcpyAsync(tokens, values, 1024, hipMemcpyDeviceToHost, stream));
        HIP(hipEventRecord(done, stream));
        HIP(hipEventSynchronize(done));
        for (int guard = 0; guard < other_calls - 4; guard++)
            HIP(hipGetDevice(&device));
    }
}

extern "C" {
void **__hipRegisterFatBinary(const void *wrapper);
void __hipRegisterFunction(void **module, const void *stub, const char *, const char *name,
                           unsigned limit, void *, void *, void *, void *, int *);
}

// As a framework's libraries do when they are loaded, with five kernels to a bundle.
static void start_up(long count, const char *bundle_path)
{
    struct Wrapper {
        uint32_t magic, version;
        const void *bundle, *unused;
    };
    const size_t room = 16384, kernels = 5;
    auto *bundles = static_cast<char *>(std::aligned_alloc(4096, count * room));
    static auto *wrappers = new Wrapper[count];
    int file = open(bundle_path, O_RDONLY), devices;

    for (long i = 0; i < count; i++) {
        char *bundle = bundles + i * room;
        EXPECT(mmap(bundle, room, PROT_READ, MAP_PRIVATE | MAP_FIXED, file, 0) == bundle);
        wrappers[i] = {0x48495046, 1, bundle, nullptr};
        void **module = __hipRegisterFatBinary(&wrappers[i]);
        for (size_t k = 0; k < kernels; k++)
            __hipRegisterFunction(module, bundle + k, "kernel", "kernel", -1U, nullptr, nullptr,
                                  nullptr, nullptr, nullptr);
    }
    HIP(hipGetDeviceCount(&devices));
}

int main(int argc, char **argv)
{
    EXPECT(argc >= 3);
    std::string mode = argv[1], option = argc > 3 ? argv[3] : "";
    long count = std::atol(argv[2]);

    if (mode == "query")
        query(count, std::atoi(option.c_str()));
    else if (mode == "launch")
        launch(count, option == "crowded", option == "fresh");
    else if (mode == "upload")
        upload(count, option == "fresh");
    else if (mode == "managed")
        managed(count, std::stoul(option));
    else if (mode == "checkpoints")
        checkpoints(count, std::stoul(option));
    else if (mode == "uploads_alone")
        uploads_alone(count);
    else if (mode == "queries_alone")
        queries_alone(count);
    else if (mode == "serve")
        serve(count);
    else if (mode == "start_up")
        start_up(count, option.c_str());
    else
        return 64;
}
