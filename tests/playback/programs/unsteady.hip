// Right programs whose downloads differ on another GPU. Each mode that follows `other_gpu` runs as
// if on one: new memory holds other bytes, and workgroups run in another order.
#include "common/memory_check.h"
#include "modes.h"

#include <dlfcn.h>

static void other_gpu()
{
    hrr_gpu_variation variation = {0x11, 3, 0};
    static_cast<const hrr_memory_check *>(dlsym(RTLD_DEFAULT, HRR_MEMORY_CHECK_SYMBOL))
        ->vary(&variation);
}

struct alignas(16) Hit {
    double distance;
    int id;
};

extern "C" __global__ void find(Hit *hits)
{
#if !defined(IDLE)
    hits[threadIdx.x].distance = threadIdx.x * 0.5;
    hits[threadIdx.x].id = threadIdx.x;
#endif
}

__global__ void copy_hits(uint4 *to, const uint4 *from)
{
    to[threadIdx.x] = from[threadIdx.x];
}

static void check_hits(const Hit *hits)
{
    for (int i = 0; i < 64; i++)
        EXPECT(hits[i].id == i && hits[i].distance == i * 0.5);
}

// The padding passes through a kernel, a copy on the device, a pitched copy and pinned memory.
static void padding()
{
    Hit *found = device_array<Hit>(64), *moved = device_array<Hit>(64);
    Hit *copied = device_array<Hit>(64), *pinned = pinned_array<Hit>(64), spread[128];
    find<<<1, 64>>>(found);
    copy_hits<<<1, 64>>>(reinterpret_cast<uint4 *>(moved), reinterpret_cast<uint4 *>(found));
    HIP(hipMemcpy(copied, moved, 64 * sizeof(Hit), hipMemcpyDeviceToDevice));
    check_hits(download(copied, 64).data());
    HIP(hipMemcpy2D(spread, 2 * sizeof(Hit), copied, sizeof(Hit), sizeof(Hit), 64,
                    hipMemcpyDeviceToHost));
    HIP(hipMemcpy(pinned, copied, 64 * sizeof(Hit), hipMemcpyDeviceToHost));
    check_hits(pinned);

    Hit *mapped = pinned_array<Hit>(64);
    copy_hits<<<1, 64>>>(reinterpret_cast<uint4 *>(mapped), reinterpret_cast<uint4 *>(found));
    HIP(hipDeviceSynchronize());
    check_hits(mapped);
}

// The pool hands out again what held something else.
static void pool_padding()
{
    hipStream_t stream;
    Hit *hits;
    HIP(hipStreamCreate(&stream));
    for (int round = 0; round < 2; round++) {
        HIP(hipMallocAsync(reinterpret_cast<void **>(&hits), 64 * sizeof(Hit), stream));
        find<<<1, 64, 0, stream>>>(hits);
        HIP(hipStreamSynchronize(stream));
        check_hits(download(hits, 64).data());
        HIP(hipFreeAsync(hits, stream));
    }
}

extern "C" __global__ void add(int *values)
{
#if !defined(IDLE)
    values[threadIdx.x] += 3;
#endif
}

static void unzeroed()
{
    int *values = device_array<int>(64);
    add<<<1, 64>>>(values);
    download(values, 64);
}

static void zeroed()
{
    int *values = device_array<int>(64);
    HIP(hipMemset(values, 0, 64 * sizeof(int)));
    EXPECT(download(values, 64) == std::vector<int>(64, 0));
}

static void sum()
{
    int *values = upload(ramp(64, 0));
    add<<<1, 64>>>(values);
    EXPECT(download(values, 64) == ramp(64, 3));
}

static void unread_launch()
{
    add<<<1, 64>>>(upload(ramp(64, 0)));
}

static void unread_graph()
{
    hipStream_t stream;
    hipGraph_t graph;
    hipGraphExec_t exec;
    int *values = upload(ramp(64, 0));
    HIP(hipStreamCreate(&stream));
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    add<<<1, 64, 0, stream>>>(values);
    add<<<1, 64, 0, stream>>>(values);
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    HIP(hipGraphLaunch(exec, stream));
}

__global__ void keep(const int *in, int *out)
{
    int value = in[blockIdx.x * blockDim.x + threadIdx.x];
    if (value % 3 == 0)
        out[1 + atomicAdd(out, 1)] = value;
}

// The end of its output is never written.
static void compaction()
{
    const int count = 100 * 128;
    int *out = device_array<int>(count);
    HIP(hipMemset(out, 0, sizeof(int)));
    keep<<<100, 128>>>(upload(ramp(count, 0)), out);
    EXPECT(download(out, count)[0] == (count + 2) / 3);
}

__global__ void last_wins(int *word)
{
    *word = blockIdx.x;
}

static void race()
{
    int *word = device_array<int>(1);
    last_wins<<<3, 1>>>(word);
    download(word, 1);
}

__global__ void stamp(long long *time)
{
    *time = clock64();
}

static void timing()
{
    long long *time = device_array<long long>(1);
    stamp<<<1, 1>>>(time);
    download(time, 1);
}

__global__ void tell_time()
{
    printf("%lld\n", clock64());
}

static void printed_timing()
{
    tell_time<<<1, 1>>>();
    HIP(hipDeviceSynchronize());
}

int main(int argc, char **argv)
{
    return run_modes(argc, argv,
                     {MODE(other_gpu), MODE(padding), MODE(pool_padding), MODE(unzeroed),
                      MODE(zeroed), MODE(sum), MODE(unread_launch), MODE(unread_graph),
                      MODE(compaction), MODE(race), MODE(timing), MODE(printed_timing)});
}
