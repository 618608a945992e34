// What the software GPU tells a replayer, and the order in which it runs workgroups.
#include "common/memory_check.h"
#include "modes.h"

#include <hip/hip_cooperative_groups.h>

#include <atomic>
#include <dlfcn.h>
#include <map>
#include <thread>

static const hrr_memory_check &gpu =
    *static_cast<const hrr_memory_check *>(dlsym(RTLD_DEFAULT, HRR_MEMORY_CHECK_SYMBOL));

using Accesses = std::map<const void *, int>;

static void track(const void *bytes, size_t size, bool on = true)
{
    EXPECT(gpu.track(reinterpret_cast<uintptr_t>(bytes), size, on));
}

static Accesses collect()
{
    Accesses found;
    gpu.collect(
        [](uint64_t address, size_t size, const uint8_t *accesses, void *context) {
            EXPECT(address % HRR_MEMORY_CHECK_PAGE + size <= HRR_MEMORY_CHECK_PAGE);
            for (size_t i = 0; i < size; i++) {
                if (accesses[i])
                    (*static_cast<Accesses *>(context))[reinterpret_cast<char *>(address + i)] =
                        accesses[i];
            }
        },
        &found);
    return found;
}

static void mark(Accesses &accesses, const void *bytes, size_t size, int flags)
{
    for (size_t i = 0; i < size; i++)
        accesses[static_cast<const char *>(bytes) + i] = flags;
}

__global__ void touch(int *words, const int *__restrict__ uniform)
{
    unsigned i = threadIdx.x;
    words[1000 + i] += *uniform;
    reinterpret_cast<int2 *>(words + 2000)[i] = make_int2(1, 2);
    reinterpret_cast<char *>(words + 3000)[3 * i] = 1;
    __syncthreads();
    atomicAdd(words + 4000, words[2001 + i]);
}

static void track_kernel()
{
    int *words = pinned_array<int>(5000);
    Accesses expected;
    track(words, 1010 * sizeof(int) + 1);
    track(words + 1020, 3980 * sizeof(int));
    touch<<<1, 64>>>(words, words + 7);
    EXPECT(gpu.settle() == HRR_GPU_IDLE);
    mark(expected, words + 7, 4, HRR_ACCESS_READ);
    mark(expected, words + 1000, 41, HRR_ACCESS_READ | HRR_ACCESS_WRITE);
    mark(expected, words + 1020, 44 * 4, HRR_ACCESS_READ | HRR_ACCESS_WRITE);
    mark(expected, words + 2000, 128 * 4, HRR_ACCESS_WRITE);
    for (int i = 0; i < 64; i++)
        mark(expected, reinterpret_cast<char *>(words + 3000) + 3 * i, 1, HRR_ACCESS_WRITE);
    mark(expected, words + 4000, 4, HRR_ACCESS_READ | HRR_ACCESS_WRITE);
    EXPECT(collect() == expected);
    EXPECT(collect().empty());

    touch<<<1, 64>>>(words, words + 7);
    HIP(hipDeviceSynchronize());
    track(words, 5000 * sizeof(int), false);
    EXPECT(collect().empty());
}

static void track_copies()
{
    const size_t part = 40000;
    char *bytes = pinned_array<char>(4 * part), *device = device_array<char>(part);
    Accesses expected;
    track(bytes, 4 * part);
    HIP(hipMemcpyAsync(device, bytes + 1, part - 2, hipMemcpyHostToDevice, nullptr));
    HIP(hipMemcpyAsync(bytes + part + 3, device, part - 5, hipMemcpyDeviceToHost, nullptr));
    HIP(hipMemsetAsync(bytes + 2 * part, 1, part - 8, nullptr));
    HIP(hipMemsetAsync(bytes + 3 * part + 1, 1, 13, nullptr));
    HIP(hipDeviceSynchronize());
    mark(expected, bytes + 1, part - 2, HRR_ACCESS_READ);
    mark(expected, bytes + part + 3, part - 5, HRR_ACCESS_WRITE);
    // Before HIP 7 the runtime fills pinned memory with the CPU.
    if (HIP_VERSION_MAJOR >= 7) {
        mark(expected, bytes + 2 * part, part - 8, HRR_ACCESS_WRITE);
        mark(expected, bytes + 3 * part + 1, 13, HRR_ACCESS_WRITE);
    }
    EXPECT(collect() == expected);
}

__global__ void write_word(int *word)
{
    *word = 1;
}

static void track_much()
{
    const size_t small_count = 100000;
    int *words = pinned_array<int>(2 * small_count);
    Accesses expected;
    EXPECT(gpu.track(UINT64_C(1) << 46, UINT64_C(256) << 30, true));
    for (size_t i = 0; i < small_count; i++)
        track(words + 2 * i, sizeof(int));
    write_word<<<1, 1>>>(words + 5000);
    write_word<<<1, 1>>>(words + 5001);
    HIP(hipDeviceSynchronize());
    mark(expected, words + 5000, 4, HRR_ACCESS_WRITE);
    EXPECT(collect() == expected);
}

__device__ unsigned mix(unsigned value, int rounds)
{
    for (int i = 0; i < rounds; i++)
        value = (value ^ value >> 7) * 5 + 1;
    return value;
}

enum Wait {
    PLAIN,
    SLEEPING,
    NONTEMPORAL,
    SWAPPING,
    AT_BARRIER,
    IN_BARRIER_LOOP,
    COUNTING,
    BEATING,
    TIMED,
    SCANNING,
    WANDERING,
    RELAYED,
    GRID
};

// Works for a while, says so in words[1], and waits for words[0].
__global__ void work_then_wait(volatile int *words, Wait wait)
{
    __shared__ int seen;
    unsigned count = 0;
    if (blockIdx.x == 1 && threadIdx.x >= 64)
        words[1] = mix(threadIdx.x, 100000) | 1;
    switch (wait) {
    case PLAIN:
        while (!words[0]) {
        }
        break;
    case SLEEPING:
        while (!words[0])
            __builtin_amdgcn_s_sleep(1);
        break;
    case NONTEMPORAL: // as RCCL polls
        while (!__builtin_nontemporal_load(const_cast<int *>(words)))
            asm volatile("" ::: "memory");
        break;
    case SWAPPING:
        while (threadIdx.x == 0 && atomicCAS(const_cast<int *>(words), 1, 1) == 0) {
        }
        break;
    case AT_BARRIER:
        while (threadIdx.x == 0 && !words[0]) {
        }
        __syncthreads();
        words[2] = 1;
        break;
    case IN_BARRIER_LOOP:
        do {
            __syncthreads();
            if (threadIdx.x == 0)
                seen = words[0];
            __syncthreads();
        } while (!seen);
        break;
    case COUNTING:
        while (!words[0])
            count++;
        words[2] = count;
        break;
    case BEATING:
        while (!words[0])
            words[2] = words[2] + 1;
        break;
    case TIMED:
        for (long long start = clock64(); !words[0] && clock64() - start < 1ll << 60;) {
        }
        break;
    case SCANNING:
        for (int i = 0; !words[i ? 2 + i : 0]; i = (i + 1) % 7) {
        }
        break;
    case WANDERING:
        for (int i = 1; !words[i ? 2 + i : 0]; i = (count >> 16) % 3)
            count = count * 1664525 + 1013904223;
        break;
    case RELAYED:
        seen = 0;
        __syncthreads();
        if (threadIdx.x < 64) {
            while (!words[0]) {
            }
            __atomic_store_n(&seen, 1, __ATOMIC_RELAXED);
        }
        while (!__atomic_load_n(&seen, __ATOMIC_RELAXED)) {
        }
        break;
    case GRID:
        while (blockIdx.x == 0 && threadIdx.x == 0 && !words[0]) {
        }
        cooperative_groups::this_grid().sync();
        break;
    }
}

static void settle_kernels()
{
    for (int wait = PLAIN; wait <= GRID; wait++) {
        volatile int *words = pinned_array<int>(9);
        void *arguments[] = {&words, &wait};
        bool changes = wait == COUNTING || wait == BEATING || wait == TIMED || wait == WANDERING ||
                       wait == RELAYED;
        for (int i = 0; i < 9; i++)
            words[i] = 0;
        track(const_cast<int *>(words), sizeof(int));
        if (wait == GRID)
            HIP(hipLaunchCooperativeKernel(reinterpret_cast<void *>(work_then_wait), dim3(2),
                                           dim3(128), arguments, 0, nullptr));
        else
            work_then_wait<<<2, 128>>>(words, static_cast<Wait>(wait));
        EXPECT(gpu.settle() != HRR_GPU_IDLE && words[1]);
        EXPECT(gpu.settle() == (changes ? HRR_GPU_POLLING : HRR_GPU_STALLED));
        EXPECT(collect()[const_cast<int *>(words)] & HRR_ACCESS_READ);
        words[0] = 1;
        EXPECT(gpu.settle() == HRR_GPU_IDLE);
    }
}

// Serves each request up to words[0], and says in words[1] how far it is.
__global__ void serve(volatile int *words)
{
    for (int served = 0; !words[2];) {
        if (served < words[0])
            words[1] = ++served;
    }
}

// A kernel that has long been waiting still gets the time to finish new work.
static void settle_server()
{
    volatile int *words = pinned_array<int>(3);
    words[0] = words[1] = words[2] = 0;
    serve<<<1, 1>>>(words);
    for (int requests = 1000; requests <= 3000; requests += 1000) {
        for (int i = 0; i < 3; i++)
            EXPECT(gpu.settle() != HRR_GPU_IDLE);
        words[0] = requests;
        EXPECT(gpu.settle() != HRR_GPU_IDLE && words[1] == requests);
    }
    words[2] = 1;
    EXPECT(gpu.settle() == HRR_GPU_IDLE);
}

__global__ void rally(volatile int *ball, int side)
{
    for (int stroke = side; stroke < 40; stroke += 2) {
        while (*ball != stroke) {
        }
        *ball = stroke + 1 + (mix(stroke, 20000) == 0);
    }
}

__global__ void greet()
{
    for (int i = 0; i < 20; i++)
        printf("%s", "");
}

// Waiting for another stream, or for the runtime's answer to a printf, is no stall.
static void settle_exchanges()
{
    volatile int *ball = pinned_array<int>(1);
    *ball = -1;
    for (int side = 0; side < 2; side++) {
        hipStream_t stream;
        HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
        rally<<<1, 1, 0, stream>>>(ball, side);
    }
    *ball = 0;
    EXPECT(gpu.settle() == HRR_GPU_IDLE && *ball == 40);
    greet<<<1, 1>>>();
    EXPECT(gpu.settle() == HRR_GPU_IDLE);
}

static void settle_value_wait()
{
    void *signal = nullptr;
    int *word = pinned_array<int>(1);
    HIP(hipExtMallocWithFlags(&signal, 8, hipMallocSignalMemory));
    *static_cast<uint64_t *>(signal) = *word = 0;
    HIP(hipStreamWaitValue64(nullptr, signal, 5, hipStreamWaitValueEq, ~0ull));
    write_word<<<1, 1>>>(word);
    EXPECT(gpu.settle() == HRR_GPU_STALLED && *word == 0);
    *static_cast<volatile uint64_t *>(signal) = 5;
    EXPECT(gpu.settle() == HRR_GPU_IDLE && *word == 1);
}

static void settle_host_function()
{
    static std::atomic<bool> may_return;
    int *word = pinned_array<int>(1);
    *word = 0;
    HIP(hipStreamAddCallback(
        nullptr,
        [](hipStream_t, hipError_t, void *) {
            while (!may_return)
                std::this_thread::yield();
        },
        nullptr, 0));
    write_word<<<1, 1>>>(word);
    EXPECT(gpu.settle() == HRR_GPU_IDLE && *word == 0);
    may_return = true;
    HIP(hipDeviceSynchronize());
}

__global__ void publish(int *word, bool to_host)
{
    *word = 1;
    __threadfence();
    if (to_host)
        __threadfence_system();
}

static void counts()
{
    int *word = device_array<int>(1);
    hrr_gpu_counts before = gpu.counts();
    HIP(hipMemset(word, 0, sizeof(int)));
    publish<<<1, 1>>>(word, false);
    HIP(hipDeviceSynchronize());
    EXPECT(gpu.counts().dispatches == before.dispatches + 1);
    EXPECT(gpu.counts().host_fences == before.host_fences);
    publish<<<3, 1>>>(word, true);
    HIP(hipDeviceSynchronize());
    EXPECT(gpu.counts().host_fences == before.host_fences + 3);
}

// Workgroups of very different lengths take tickets, look at a flag, and take more.
__global__ void jostle(int *tickets, volatile int *flag)
{
    unsigned value = mix(blockIdx.x, blockIdx.x % 37 == 5 ? 30000 : blockIdx.x % 7 * 50);
    if (blockIdx.x == 150)
        *flag = 1;
    for (int i = 0; i < 2; i++) {
        if (threadIdx.x % 64 == 0)
            tickets[1 + atomicAdd(tickets, 1)] = value + threadIdx.x + *flag;
        value = mix(value, blockIdx.x % 41 == 3 ? 30000 : 10);
    }
}

static void print_order()
{
    const int groups = 300, count = 1 + groups * 4;
    int *tickets = upload(std::vector<int>(count, 0));
    unsigned hash = 0;
    jostle<<<groups, 128>>>(tickets, upload(ramp(1, 0)));
    for (int ticket : download(tickets, count))
        hash = hash * 31 + ticket;
    std::printf("%08x\n", hash);
}

// Each workgroup waits for the one before it, and there are more than can be resident.
__global__ void chain(volatile int *sums)
{
    if (threadIdx.x > 0)
        return;
    while (!sums[blockIdx.x]) {
    }
    sums[blockIdx.x + 1] = sums[blockIdx.x] + 1;
}

static void look_back()
{
    const int groups = 150;
    std::vector<int> sums(groups + 1, 0);
    sums[0] = 1;
    int *device = upload(sums);
    chain<<<groups, 1024>>>(device);
    EXPECT(download(device, groups + 1) == ramp(groups + 1, 1));
}

int main(int argc, char **argv)
{
    return run_modes(argc, argv,
                     {MODE(track_kernel), MODE(track_copies), MODE(track_much),
                      MODE(settle_kernels), MODE(settle_server), MODE(settle_exchanges),
                      MODE(settle_value_wait), MODE(settle_host_function), MODE(counts),
                      MODE(print_order), MODE(look_back)});
}
