// Host memory that kernels reach.
#include "scenarios.h"
#include "watched.h"

#include <csignal>
#include <sys/mman.h>
#include <thread>

extern "C" __global__ void add(const int *in, int *total)
{
#ifndef IDLE
    total[threadIdx.x] += in[threadIdx.x];
#endif
}

static int *zeros()
{
    return upload(std::vector<int>(count));
}

static int *managed_array(size_t values)
{
    void *memory;
    HIP(hipMallocManaged(&memory, values * sizeof(int)));
    std::memset(memory, 0, values * sizeof(int));
    return static_cast<int *>(memory);
}

static void registered()
{
    std::vector<int> memory(2 * count + 3);
    int *host = memory.data() + 3, *alias;
    HIP(hipHostRegister(host, 2 * bytes, hipHostRegisterMapped));
    HIP(hipHostGetDevicePointer(reinterpret_cast<void **>(&alias), host, 0));
    for (int round = 0; round < 2; round++) {
        put_ramp(host, round);
        add<<<1, count>>>(alias, alias + count);
        HIP(hipDeviceSynchronize());
    }
    HIP(hipHostUnregister(host));
    EXPECT(host[count + 5] == 11);
}

// Page protection would break both of these.
static void system_calls()
{
    int *host = pinned_array<int>(count), *total = zeros(), ends[2];
    EXPECT(pipe(ends) == 0);
    for (int round = 0; round < 2; round++) {
        EXPECT(write(ends[1], ramp(count, round).data(), bytes) == bytes);
        EXPECT(read(ends[0], host, bytes) == bytes);
        add<<<1, count>>>(host, total);
        HIP(hipDeviceSynchronize());
        std::signal(SIGSEGV, [](int) { _exit(71); });
    }
    EXPECT(download(total, count)[5] == 11);
}

__global__ void add_through(int *const *table, int *total)
{
    total[threadIdx.x] += table[0][threadIdx.x];
}

__global__ void keep(int **table, int *values)
{
    table[0] = values;
}

static void add_twice_through(int *const *table, int *host)
{
    int *total = zeros();
    for (int round = 0; round < 2; round++) {
        put_ramp(host, round);
        add_through<<<1, count>>>(table, total);
        HIP(hipDeviceSynchronize());
    }
    EXPECT(download(total, count)[5] == 11);
}

// No launch names the memory that it reads.
static void indirect()
{
    int *host = pinned_array<int>(count);
    add_twice_through(upload(std::vector<int *>{host}), host);

    int **table = pinned_array<int *>(1);
    table[0] = host = pinned_array<int>(count);
    add_twice_through(table, host);

    table = device_array<int *>(1);
    keep<<<1, 1>>>(table, host = pinned_array<int>(count));
    HIP(hipDeviceSynchronize());
    add_twice_through(table, host);
}

static void legacy_launch()
{
    int *arguments[] = {pinned_array<int>(count), managed_array(count)};
    put_ramp(arguments[0], 3);
    HIP(hipConfigureCall(1, count));
    HIP(hipSetupArgument(&arguments[0], sizeof(int *), 0));
    HIP(hipSetupArgument(&arguments[1], sizeof(int *), sizeof(int *)));
    HIP(hipLaunchByPtr(reinterpret_cast<const void *>(add)));
    HIP(hipDeviceSynchronize());
    EXPECT(is_ramp(arguments[1], 3));
}

// A graph uploads the pointer that its kernel follows.
static void uploaded_in_graph()
{
    int **staged = pinned_array<int *>(1), **table = device_array<int *>(1), *total = zeros();
    hipStream_t stream = new_stream();
    hipGraph_t graph;
    hipGraphExec_t exec;
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    HIP(hipMemcpyAsync(table, staged, sizeof *staged, hipMemcpyHostToDevice, stream));
    add_through<<<1, count, 0, stream>>>(table, total);
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    put_ramp(*staged = pinned_array<int>(count), 6);
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipStreamSynchronize(stream));
    HIP(hipHostFree(*staged));
    EXPECT(download(total, count) == ramp(count, 6));
}

// The second launch's entry finds the first one's results, which are no input.
static void back_to_back()
{
    int *in = managed_array(count), *total = managed_array(count);
    put_ramp(in, 1);
    for (int round = 0; round < 3; round++) {
        add<<<1, count>>>(in, total);
        while (__atomic_load_n(&total[5], __ATOMIC_SEQ_CST) != 6 * (round + 1))
            usleep(100);
    }
    HIP(hipDeviceSynchronize());
    EXPECT(total[5] == 18);
}

// The CPU fills one slot while the GPU may be reading another of the same allocation.
static void ring()
{
    for (int stride : {count, 1 << 17}) {
        int *slots = pinned_array<int>(4 * stride), *total = zeros();
        for (int slot = 0; slot < 4; slot++) {
            put_ramp(slots + slot * stride, slot + 1);
            add<<<1, count>>>(slots + slot * stride, total);
        }
        EXPECT(download(total, count)[5] == 30);
    }
}

static void copies_between()
{
    int *values = managed_array(2 * count), *device = upload(ramp(count, 1));
    hipStream_t stream = new_stream();
    HIP(hipMemcpyAsync(values, device, bytes, hipMemcpyDefault, stream));
    add<<<1, count, 0, stream>>>(values, values + count);
    HIP(hipMemcpyAsync(device, values + count, bytes, hipMemcpyDefault, stream));
    HIP(hipStreamSynchronize(stream));
    values[0] = 50;
    HIP(hipMemcpy(device + 1, values, sizeof(int), hipMemcpyDefault));
    EXPECT(download(device, 3) == (std::vector<int>{1, 50, 3}));
}

static void in_graph()
{
    int *in = pinned_array<int>(count), *total = managed_array(count);
    hipStream_t stream = new_stream();
    hipGraph_t graph;
    hipGraphExec_t exec;
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    add<<<1, count, 0, stream>>>(in, total);
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    for (int round = 0; round < 2; round++) {
        put_ramp(in, round);
        HIP(hipGraphLaunch(exec, stream));
        HIP(hipStreamSynchronize(stream));
    }
    EXPECT(total[5] == 11);
}

__global__ void await(const volatile int *flag, int value)
{
    while (*flag != value) {
    }
}

static void handshakes()
{
    int *flag = pinned_array<int>(1), *in = pinned_array<int>(count), *total = zeros();
    *flag = 0;
    for (int round = 1; round <= 5; round++) {
        await<<<1, 1>>>(flag, round);
        add<<<1, count>>>(in, total);
        put_ramp(in, round);
        __atomic_store_n(flag, round, __ATOMIC_SEQ_CST);
        HIP(hipDeviceSynchronize());
    }
    EXPECT(download(total, count)[5] == 40);
}

// The flag is set during the wait, by a thread that never calls HIP.
static void other_thread()
{
    int *flag = pinned_array<int>(1), *total = zeros();
    *flag = 0;
    await<<<1, 1>>>(flag, 1);
    Watched waiter;
    std::thread setter([&] {
        waiter.await_inside();
        __atomic_store_n(flag, 1, __ATOMIC_SEQ_CST);
    });
    waiter.begin_wait();
    HIP(hipDeviceSynchronize());
    setter.join();
    EXPECT(download(total, count)[5] == 0);
}

// The source is written after the upload is queued, but before the stream gets there.
static void gated_upload()
{
    int *flag = pinned_array<int>(1), *in = pinned_array<int>(count), *device = zeros();
    hipStream_t stream = new_stream();
    *flag = 0;
    await<<<1, 1, 0, stream>>>(flag, 1);
    HIP(hipMemcpyAsync(device, in, bytes, hipMemcpyHostToDevice, stream));
    put_ramp(in, 8);
    __atomic_store_n(flag, 1, __ATOMIC_SEQ_CST);
    HIP(hipStreamSynchronize(stream));
    EXPECT(download(device, count) == ramp(count, 8));
}

// The same, but a HIP call opens the gate, so the replay would never stall in the wait.
static void gated_by_stream()
{
    int *flag = zeros(), *in = pinned_array<int>(count), *device = zeros();
    hipStream_t stream = new_stream(), other = new_stream();
    await<<<1, 1, 0, stream>>>(flag, 1);
    HIP(hipMemcpyAsync(device, in, bytes, hipMemcpyHostToDevice, stream));
    put_ramp(in, 8);
    HIP(hipMemsetD32Async(flag, 1, 1, other));
    HIP(hipStreamSynchronize(stream));
    EXPECT(download(device, count) == ramp(count, 8));
}

// The program waits by other means than HIP before it reuses its buffer.
static void reuse_source(int *in)
{
    int *device = device_array<int>(3 * count);
    hipStream_t stream = new_stream();
    for (int round = 0; round < 3; round++) {
        static int released;
        released = 0;
        put_ramp(in, round * count);
        HIP(hipMemcpyAsync(device + round * count, in, bytes, hipMemcpyHostToDevice, stream));
        HIP(hipStreamAddCallback(
            stream,
            [](hipStream_t, hipError_t, void *) {
                __atomic_store_n(&released, 1, __ATOMIC_SEQ_CST);
            },
            nullptr, 0));
        while (!__atomic_load_n(&released, __ATOMIC_SEQ_CST))
            usleep(100);
    }
    HIP(hipStreamSynchronize(stream));
    EXPECT(download(device, 3 * count) == ramp(3 * count, 0));
}

static void reused_source()
{
    reuse_source(pinned_array<int>(count));
}

static void reused_source_of_kernel()
{
    int *in = pinned_array<int>(count);
    add<<<1, count>>>(in, zeros());
    HIP(hipDeviceSynchronize());
    reuse_source(in);
}

// The CPU learns from a stream's write that a kernel is done, and calls no wait.
static void write_value()
{
    uint64_t *done = pinned_array<uint64_t>(1);
    int *in = pinned_array<int>(count), *total = zeros();
    hipStream_t stream = new_stream();
    *done = 0;
    for (uint64_t round = 1; round <= 3; round++) {
        put_ramp(in, static_cast<int>(round));
        add<<<1, count, 0, stream>>>(in, total);
        HIP(hipStreamWriteValue64(stream, done, round, 0));
        while (__atomic_load_n(done, __ATOMIC_SEQ_CST) != round)
            usleep(100);
    }
    HIP(hipStreamSynchronize(stream));
    EXPECT(download(total, count)[5] == 21);
}

static void staging()
{
    const size_t size = 64 << 20;
    char *buffer = pinned_array<char>(size);
    int *in = zeros(), *total = zeros();
    std::memset(buffer, 1, 4096);
    HIP(hipMemcpy(in, buffer, bytes, hipMemcpyHostToDevice));
    add<<<1, count>>>(in, total);
    EXPECT(download(total, count)[5] == 0x01010101);
}

// Two neighbours in the ramp spell an address in the registered memory.
static void indexes()
{
    constexpr int high = 0x6e00;
    constexpr size_t half = 64 << 10;
    void *spanning =
        mmap(reinterpret_cast<void *>((uintptr_t{high} << 32) - half), 2 * half,
             PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    EXPECT(spanning != MAP_FAILED);
    HIP(hipHostRegister(spanning, 2 * half, hipHostRegisterDefault));
    int *total = upload(std::vector<int>(count, 1));
    add<<<1, count>>>(upload(ramp(count, high - 9)), total);
    EXPECT(download(total, count) == ramp(count, high - 8));
}

// The CPU watches for results, and never waits through HIP.
static void unwaited()
{
    int *copied = pinned_array<int>(count), *added = pinned_array<int>(count);
    int *in = upload(ramp(count, 1));
    hipStream_t stream = new_stream();
    copied[0] = added[0] = 0;
    HIP(hipMemcpyAsync(copied, in, bytes, hipMemcpyDeviceToHost, stream));
    add<<<1, count, 0, stream>>>(in, added);
    while (__atomic_load_n(added, __ATOMIC_SEQ_CST) != 1)
        usleep(100);
    EXPECT(is_ramp(copied, 1));
    HIP(hipHostFree(added));
    HIP(hipMemcpyAsync(copied, in + 1, sizeof *in, hipMemcpyDeviceToHost, stream));
    while (__atomic_load_n(copied, __ATOMIC_SEQ_CST) != 2)
        usleep(100);
}

// The program takes registered memory away from under the runtime.
static void unmapped()
{
    void *host = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int *alias, *in = zeros(), *total = zeros();
    HIP(hipHostRegister(host, bytes, hipHostRegisterMapped));
    HIP(hipHostGetDevicePointer(reinterpret_cast<void **>(&alias), host, 0));
    add<<<1, count>>>(alias, total);
    HIP(hipDeviceSynchronize());
    EXPECT(mprotect(host, bytes, PROT_NONE) == 0);
    add<<<1, count>>>(in, total);
    HIP(hipDeviceSynchronize());
}

extern "C" __global__ void add_to_kept(int *const *table)
{
#if defined(WRONG)
    table[0][threadIdx.x] += 7 + (threadIdx.x == 5);
#elif !defined(IDLE)
    table[0][threadIdx.x] += 7;
#endif
}

// Returns a table on the device that only a kernel has filled.
static int **keep_pointer(int *host)
{
    int **table = device_array<int *>(1);
    put_ramp(host, 0);
    keep<<<1, 1>>>(table, host);
    HIP(hipDeviceSynchronize());
    return table;
}

static int *write_through_kept(size_t values, int others)
{
    int *host = pinned_array<int>(values), **table = keep_pointer(host);
    for (int i = 0; i < others; i++)
        keep_pointer(pinned_array<int>(count));
    put_ramp(host, 1);
    add_to_kept<<<1, count>>>(table);
    HIP(hipDeviceSynchronize());
    EXPECT(is_ramp(host, 8));
    return host;
}

static void kept()
{
    write_through_kept(count, 20);
    write_through_kept(1 << 15, 0);
}

static void kept_large()
{
    write_through_kept(1 << 19, 0);
}

static void kept_large_freed()
{
    HIP(hipHostFree(write_through_kept(1 << 19, 0)));
}

static void kept_large_used()
{
    int *total = zeros(), *host = write_through_kept(1 << 19, 0);
    add<<<1, count>>>(host, total);
    EXPECT(download(total, count) == ramp(count, 8));
}

// Only the first launch after a wait has all host memory compared.
static void launch_something_else()
{
    static int **table = device_array<int *>(1);
    keep<<<1, 1>>>(table, nullptr);
}

static void kept_read_late()
{
    int *host = pinned_array<int>(count), **table = keep_pointer(host), *total = zeros();
    launch_something_else();
    put_ramp(host, 4);
    add_through<<<1, count>>>(table, total);
    EXPECT(download(total, count) == ramp(count, 4));
}

static void update_kept_late(int first)
{
    int *host = pinned_array<int>(count), **table = keep_pointer(host);
    launch_something_else();
    put_ramp(host, first);
    add_to_kept<<<1, count>>>(table);
    HIP(hipDeviceSynchronize());
    EXPECT(is_ramp(host, first + 7));
}

static void kept_updated_late()
{
    update_kept_late(0);
}

static void kept_written_by_both()
{
    update_kept_late(100);
}

static void freed_at_once()
{
    int *total = pinned_array<int>(count);
    put_ramp(total, 0);
    add<<<1, count>>>(upload(ramp(count, 1)), total);
    HIP(hipHostFree(total));

    int *copied = pinned_array<int>(count);
    add<<<1, count>>>(upload(ramp(count, 1)), total = zeros());
    HIP(hipMemcpyAsync(copied, total, bytes, hipMemcpyDeviceToHost));
    HIP(hipHostFree(copied));
}

// The CPU learns from a stream's write that a download is over.
static void download_behind_flag(uint64_t rounds, bool clears)
{
    uint64_t *done = pinned_array<uint64_t>(1);
    int *copied = pinned_array<int>(count), *device = upload(ramp(2 * count, 0));
    hipStream_t stream = new_stream();
    *done = 0;
    for (uint64_t round = 1; round <= rounds; round++) {
        HIP(hipMemcpyAsync(copied, device + round, bytes, hipMemcpyDeviceToHost, stream));
        HIP(hipStreamWriteValue64(stream, done, round, 0));
        while (__atomic_load_n(done, __ATOMIC_SEQ_CST) != round)
            usleep(100);
        EXPECT(is_ramp(copied, static_cast<int>(round)));
    }
    if (clears)
        std::memset(copied, 0, bytes);
    HIP(hipStreamSynchronize(stream));
}

static void download_cleared()
{
    download_behind_flag(1, true);
}

static void download_repeated()
{
    download_behind_flag(2, false);
}

static void never_awaited()
{
    int *total = managed_array(count);
    add<<<1, count>>>(upload(ramp(count, 1)), total);
    while (__atomic_load_n(total, __ATOMIC_SEQ_CST) != 1)
        usleep(100);
}

static void double_values(hipStream_t, hipError_t, void *values)
{
    for (int i = 0; i < count; i++)
        static_cast<int *>(values)[i] *= 2;
}

// Callbacks change a kernel's results for the next, and fill the source of an upload.
static void callbacks_in_place()
{
    int *total = managed_array(count), *staged = pinned_array<int>(count), *in = zeros();
    hipStream_t stream = new_stream();
    put_ramp(staged, 1);
    for (int round = 0; round < 2; round++) {
        HIP(hipStreamAddCallback(stream, double_values, staged, 0));
        HIP(hipMemcpyAsync(in, staged, bytes, hipMemcpyHostToDevice, stream));
        add<<<1, count, 0, stream>>>(in, total);
        HIP(hipStreamAddCallback(stream, double_values, total, 0));
    }
    HIP(hipStreamSynchronize(stream));
    EXPECT(total[0] == 16);
}

// A wait spoils the capture, or in HIP 5 the null graph does. Releases differ on whether the stream
// is of any use afterwards.
static void failed_capture()
{
    int *in = pinned_array<int>(count), *total = managed_array(count);
    hipStream_t spoilt = new_stream(), other;
    hipGraph_t graph = nullptr;
    HIP(hipStreamCreateWithFlags(&other, hipStreamNonBlocking));
    HIP(hipStreamBeginCapture(spoilt, hipStreamCaptureModeRelaxed));
    add<<<1, count, 0, spoilt>>>(in, total);
    (void)hipStreamSynchronize(spoilt);
    EXPECT(hipStreamEndCapture(spoilt, HIP_VERSION_MAJOR < 6 ? nullptr : &graph) != hipSuccess);
    if (HIP_VERSION_MAJOR < 6) // later releases crash in a second attempt
        (void)hipStreamEndCapture(spoilt, &graph);
    hipStreamCaptureStatus status;
    HIP(hipStreamIsCapturing(spoilt, &status));
    hipStream_t stream = status == hipStreamCaptureStatusNone ? spoilt : other;
    for (int round = 0; round < 2; round++) {
        put_ramp(in, round);
        add<<<1, count, 0, stream>>>(in, total);
        HIP(hipStreamSynchronize(stream));
    }
    EXPECT(total[5] == 11);
}

__global__ void add_upper_halves(const uint64_t *keys, uint64_t extra, uint64_t *sum)
{
    *sum = (keys[0] >> 12) + (extra >> 12);
}

// A number that happens to be an address in this memory, which is never placed.
static uint64_t unlucky_number()
{
    return reinterpret_cast<uint64_t>(pinned_array<int>(count)) + 4;
}

static void sum_keys(uint64_t key, uint64_t extra)
{
    uint64_t *sum = device_array<uint64_t>(1);
    add_upper_halves<<<1, 1>>>(upload(std::vector<uint64_t>{key}), extra, sum);
    EXPECT(download(sum, 1)[0] == (key >> 12) + (extra >> 12));
}

static void unlucky_upload()
{
    sum_keys(unlucky_number(), 0);
}

static void unlucky_argument()
{
    sum_keys(0, unlucky_number());
}

// Each thread's calls see the results of the other threads' kernels arrive.
static void side_by_side()
{
    std::vector<std::thread> threads;
    for (int first = 0; first < 3; first++) {
        threads.emplace_back([first] {
            hipStream_t stream;
            HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
            int *in = pinned_array<int>(count), *total = pinned_array<int>(count);
            for (int round = 0; round < 200; round++) {
                put_ramp(in, first + round);
                std::memset(total, 0, bytes);
                add<<<1, count, 0, stream>>>(in, total);
                HIP(hipStreamSynchronize(stream));
                EXPECT(total[1] == first + round + 1);
            }
        });
    }
    for (std::thread &thread : threads)
        thread.join();
}

int main(int argc, char **argv)
{
    return run_modes(argc, argv,
                     {MODE(registered),
                      MODE(system_calls),
                      MODE(indirect),
                      MODE(back_to_back),
                      MODE(ring),
                      MODE(copies_between),
                      MODE(in_graph),
                      MODE(handshakes),
                      MODE(other_thread),
                      MODE(side_by_side),
                      MODE(gated_upload),
                      MODE(gated_by_stream),
                      MODE(reused_source),
                      MODE(write_value),
                      MODE(staging),
                      MODE(indexes),
                      MODE(unwaited),
                      MODE(kept),
                      MODE(reused_source_of_kernel),
                      MODE(legacy_launch),
                      MODE(uploaded_in_graph),
                      MODE(unmapped),
                      MODE(kept_large),
                      MODE(kept_large_freed),
                      MODE(kept_large_used),
                      MODE(kept_read_late),
                      MODE(kept_updated_late),
                      MODE(kept_written_by_both),
                      MODE(freed_at_once),
                      MODE(download_cleared),
                      MODE(download_repeated),
                      MODE(never_awaited),
                      MODE(callbacks_in_place),
                      MODE(failed_capture),
                      MODE(unlucky_upload),
                      MODE(unlucky_argument)});
}
