// Launches a registered kernel in each way that HIP offers. The amount tells the ways apart.
#include "modes.h"

#include <hip/hip_ext.h>

#include <atomic>
#include <thread>

__device__ int counter = 5;
__managed__ int shared_total = 9;

extern "C" __global__ void add(int *values, int amount)
{
    values[threadIdx.x] += amount + counter - 5;
}

static void forms(char **)
{
    const void *kernel = reinterpret_cast<const void *>(add);
    int *values = upload(ramp(64, 0)), amount = 2;
    void *arguments[] = {&values, &amount};

    add<<<1, 64>>>(values, 1);
    HIP(hipExtLaunchKernel(kernel, 1, 64, arguments, 0, nullptr, nullptr, nullptr, 0));
    amount = 3;
    HIP(hipConfigureCall(1, 64, 0, nullptr));
    HIP(hipSetupArgument(&values, sizeof values, 0));
    HIP(hipSetupArgument(&amount, sizeof amount, sizeof values));
    HIP(hipLaunchByPtr(kernel));

    amount = 4;
    hipGraph_t graph;
    hipGraphNode_t node;
    hipKernelNodeParams settings = {};
    settings.func = const_cast<void *>(kernel);
    settings.blockDim = 64;
    settings.kernelParams = arguments;
    HIP(hipGraphCreate(&graph, 0));
    HIP(hipGraphAddKernelNode(&node, graph, nullptr, 0, &settings));
    EXPECT(download(values, 64) == ramp(64, 6));

    // Recorded whether or not the device offers it.
    amount = 5;
    (void)hipLaunchCooperativeKernel(kernel, 1, 64, arguments, 0, nullptr);
    HIP(hipDeviceSynchronize());
}

static void second_device(char **)
{
    int seen = 0;

    HIP(hipSetDevice(2));
    add<<<1, 64>>>(upload(ramp(64, 0)), 1);
    HIP(hipSetDevice(1));
    HIP(hipMemcpyFromSymbol(&seen, HIP_SYMBOL(counter), sizeof seen));
    EXPECT(seen == 5);
}

// Everything that threads share in capture: the start, the registry, devices, caveats, payloads.
static void threads(char **)
{
    std::vector<std::thread> workers(4);

    for (std::thread &worker : workers) {
        worker = std::thread([] {
            for (int round = 0; round < 10; round++) {
                int *values = upload(ramp(64, round)), *pinned = pinned_array<int>(64), seen = 0;
                hipStream_t stream;
                HIP(hipStreamCreate(&stream));
                add<<<1, 64, 0, stream>>>(values, 1);
                add<<<1, 64, 0, stream>>>(pinned, 1);
                HIP(hipMemcpyAsync(pinned, values, 256, hipMemcpyDeviceToHost, stream));
                HIP(hipStreamAddCallback(
                    stream, [](hipStream_t, hipError_t, void *) {}, nullptr, 0));
                HIP(hipStreamSynchronize(stream));
                EXPECT(pinned[0] == round + 1);
                HIP(hipMemcpyFromSymbol(&seen, HIP_SYMBOL(counter), sizeof seen));
                HIP(hipFree(values));
                HIP(hipHostFree(pinned));
            }
        });
    }
    for (std::thread &worker : workers)
        worker.join();
}

// One thread writes the text that capture reads for another. They take turns through atomics, which
// in this uninstrumented program the sanitizer cannot see.
static void racing_argument(char **)
{
    static char name[16];
    static std::atomic<bool> written, passed;
    void *(*volatile fill)(void *, int, size_t) = std::memset;
    std::thread writer([&] {
        fill(name, 'k', 8);
        written = true;
        while (!passed)
            std::this_thread::yield();
    });

    while (!written)
        std::this_thread::yield();
    (void)hipModuleGetFunction(nullptr, nullptr, name);
    passed = true;
    writer.join();
}

#if HIP_VERSION >= 60200000
static void by_handle(char **)
{
    int *values = upload(ramp(64, 0)), amount = 7;
    void *arguments[] = {&values, &amount};
    hipFunction_t function;

    HIP(hipGetFuncBySymbol(&function, reinterpret_cast<const void *>(add)));
    HIP(hipModuleLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr));
    EXPECT(download(values, 64) == ramp(64, 7));
}
#else
static void by_handle(char **)
{
    EXPECT(!"this release has hipGetFuncBySymbol");
}
#endif

int main(int argc, char **argv)
{
    return run_mode(
        argc, argv,
        {MODE(forms), MODE(second_device), MODE(threads), MODE(racing_argument), MODE(by_handle)});
}
