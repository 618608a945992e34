// Threads that wait for each other, polls, and programs that end badly.
#include "modes.h"
#include "watched.h"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <string>
#include <thread>

extern "C" __global__ void await_flag(int *flag, int *values)
{
    while (atomicAdd(flag, 0) == 0)
        continue;
    values[threadIdx.x] += *flag;
}

extern "C" __global__ void set_flag(int *flag, int value)
{
    atomicExch(flag, value);
}

static hipStream_t new_stream()
{
    hipStream_t stream;
    HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return stream;
}

struct Waiter {
    int *flag = upload(std::vector<int>{0});
    int *values = upload(ramp(64, 0));
    hipStream_t waiting = new_stream();
    hipStream_t setting = new_stream();

    Waiter()
    {
        // The first launch loads the code, which may wait for the device.
        set_flag<<<1, 1, 0, setting>>>(flag, 0);
        HIP(hipDeviceSynchronize());
        await_flag<<<1, 64, 0, waiting>>>(flag, values);
    }

    void release(int value) const
    {
        set_flag<<<1, 1, 0, setting>>>(flag, value);
    }
};

// One thread is inside a wait when another queues the work that ends it.
static void later_work(char **)
{
    Waiter waiter;
    Watched watched;
    std::thread other([&] {
        int device;
        watched.await_inside();
        HIP(hipGetDevice(&device));
        waiter.release(5);
    });
    watched.begin_wait();
    HIP(hipStreamSynchronize(waiter.waiting));
    // Replay reads these while this thread is still in its wait, and must keep them for it.
    for (int i = 0; i < 3; i++)
        HIP(hipPeekAtLastError());
    EXPECT(download(waiter.values, 64) == ramp(64, 5));
    other.join();
}

// The program relies on a poll alone, and gives the work time that a replay does not.
static void polls(char **)
{
    Waiter waiter;
    int *result = pinned_array<int>(64);
    hipEvent_t done;
    HIP(hipEventCreate(&done));
    HIP(hipMemcpyAsync(result, waiter.values, 256, hipMemcpyDeviceToHost, waiter.waiting));
    HIP(hipEventRecord(done, waiter.waiting));
    EXPECT(hipEventQuery(done) == hipErrorNotReady);
    waiter.release(9);
    do
        usleep(50 * 1000);
    while (hipEventQuery(done) == hipErrorNotReady);
    EXPECT(result[63] == 72);
}

static void many_threads(char **)
{
    int *flag = upload(std::vector<int>{0});
    for (int round = 1; round <= 300; round++) {
        std::thread([=] {
            set_flag<<<1, 1>>>(flag, round);
            EXPECT(download(flag, 1)[0] == round);
        }).join();
    }
}

static void stale_handle(char **)
{
    hipStream_t stream = new_stream();
    HIP(hipStreamDestroy(stream));
    EXPECT(hipStreamDestroy(stream) != hipSuccess);
    EXPECT(hipGetLastError() != hipSuccess);
    EXPECT(download(upload(ramp(64, 0)), 64) == ramp(64, 0));
}

static void hangs(char **)
{
    Waiter waiter;
    Watched watched;
    std::thread([&] {
        watched.await_inside();
        kill(getpid(), SIGKILL);
    }).detach();
    watched.begin_wait();
    HIP(hipStreamSynchronize(waiter.waiting));
}

static void faults(char **)
{
    enum {
        FAR = 1 << 28
    };
    set_flag<<<1, 1>>>(device_array<int>(1) + 16L * FAR, 1);
    HIP(hipDeviceSynchronize());
}

static void aborts(char **)
{
    EXPECT(download(upload(ramp(64, 0)), 64) == ramp(64, 0));
    std::abort();
}

static void children(char **)
{
    for (int child = 1; child <= 2; child++) {
        if (fork() == 0) {
            for (int round = 0; round < child; round++)
                EXPECT(download(upload(ramp(64, child)), 64) == ramp(64, child));
            std::exit(0);
        }
        int status = 0;
        EXPECT(wait(&status) > 0 && status == 0);
    }
}

static void no_data(char **)
{
    set_flag<<<1, 1>>>(device_array<int>(1), 1);
    HIP(hipDeviceSynchronize());
}

// Calls that need nothing of each other, for a test to forge their values.
static void assorted(char **)
{
    hipStream_t stream = new_stream();
    int *values = device_array<int>(4);
    hipStreamCaptureStatus capturing;
    hipMemsetParams fill = {};
    hipFuncAttributes attributes;
    hipGraphNode_t first, second;
    hipDeviceptr_t base;
    hipGraph_t graph;
    hipEvent_t event;
    unsigned flags;
    size_t size;
    fill.dst = values;
    fill.elementSize = fill.width = fill.height = 1;
    HIP(hipStreamQuery(stream));
    HIP(hipStreamGetFlags(stream, &flags));
    HIP(hipStreamIsCapturing(stream, &capturing));
    HIP(hipEventCreate(&event));
    HIP(hipMemGetAddressRange(&base, &size, values));
    HIP(hipMemset(values, 0, 4));
    HIP(hipMemsetD8(values, 1, 4));
    HIP(hipGraphCreate(&graph, 0));
    HIP(hipGraphAddMemsetNode(&first, graph, nullptr, 0, &fill));
    HIP(hipGraphAddEmptyNode(&second, graph, &first, 0));
    HIP(hipFuncGetAttributes(&attributes, reinterpret_cast<void *>(set_flag)));
    set_flag<<<1, 1, 0, stream>>>(values, 1);
    HIP(hipStreamSynchronize(stream));
}

static void large_allocation(char **)
{
    HIP(hipFree(device_array<char>(size_t{1} << 30)));
}

static void ask_often(hipStream_t stream)
{
    hipStreamCaptureStatus status;

    for (int i = 0; i < 10; i++)
        HIP(hipStreamIsCapturing(stream, &status));
}

// The same question, of streams that share an address, and before, in and after a capture.
static void routine(char **)
{
    hipStream_t stream;
    hipGraph_t graph;

    for (int i = 0; i < 10; i++) {
        HIP(hipStreamCreate(&stream));
        ask_often(stream);
        HIP(hipStreamDestroy(stream));
    }
    HIP(hipStreamCreate(&stream));
    ask_often(stream);
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
    ask_often(stream);
    HIP(hipStreamEndCapture(stream, &graph));
    ask_often(stream);
}

int main(int argc, char **argv)
{
    return run_mode(argc, argv,
                    {{"later-work", later_work},
                     {"polls", polls},
                     {"many-threads", many_threads},
                     {"stale-handle", stale_handle},
                     {"hangs", hangs},
                     {"faults", faults},
                     {"aborts", aborts},
                     {"children", children},
                     {"no-data", no_data},
                     {"assorted", assorted},
                     {"routine", routine},
                     {"large-allocation", large_allocation}});
}
