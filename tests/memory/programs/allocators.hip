// Every kind of memory, and the ways in which pointers to it travel.
#include "scenarios.h"

#include <dlfcn.h>
#include <thread>

extern "C" __global__ void bump(int *values)
{
#ifdef WRONG
    values[threadIdx.x] += 1 + (threadIdx.x == 5);
#else
    values[threadIdx.x] += 1;
#endif
}

extern "C" __global__ void third(float *values)
{
#ifdef WRONG
    values[threadIdx.x] *= 0.33334f;
#else
    values[threadIdx.x] *= 0.33333f;
#endif
}

static void exercise(int *values, hipStream_t stream = nullptr)
{
    std::vector<int> host = ramp(count, 0);
    HIP(hipMemcpyAsync(values, host.data(), bytes, hipMemcpyDefault, stream));
    bump<<<1, count, 0, stream>>>(values);
    HIP(hipMemcpyAsync(host.data(), values, bytes, hipMemcpyDefault, stream));
    HIP(hipStreamSynchronize(stream));
    EXPECT(host == ramp(count, 1));
}

static void plain()
{
    exercise(device_array<int>(2 * count) + count, new_stream());
}

static void rounding()
{
    float *values = upload(std::vector<float>(count, 3));
    third<<<1, count>>>(values);
    EXPECT(download(values, count)[0] < 1);
}

static void kinds()
{
    void *memory;
    HIP(hipExtMallocWithFlags(&memory, bytes, hipDeviceMallocFinegrained));
    exercise(static_cast<int *>(memory));
    HIP(hipFree(memory));
    HIP(hipMallocManaged(&memory, bytes));
    exercise(static_cast<int *>(memory));
    HIP(hipFree(memory));
    HIP(hipHostMalloc(&memory, bytes));
    exercise(static_cast<int *>(memory));
    HIP(hipHostFree(memory));
}

static void pools()
{
    hipStream_t streams[] = {new_stream(), new_stream()};
    for (int round = 0; round < 6; round++) {
        hipStream_t stream = streams[round / 2 % 2];
        void *memory;
        HIP(hipMallocAsync(&memory, bytes << round % 3, stream));
        exercise(static_cast<int *>(memory), stream);
        void *base;
        size_t size;
        HIP(hipMemGetAddressRange(&base, &size, memory));
        bump<<<1, count, 0, stream>>>(static_cast<int *>(memory));
        HIP(hipFreeAsync(memory, stream));
    }
    HIP(hipDeviceSynchronize());
}

static void virtual_memory()
{
#if HIP_VERSION_MAJOR >= 6
    hipMemAllocationProp properties = {};
    properties.type = hipMemAllocationTypePinned;
    properties.location.type = hipMemLocationTypeDevice;
    const size_t size = 2 << 20;
    void *range;
    hipMemGenericAllocationHandle_t physical;
    hipMemAccessDesc access = {properties.location, hipMemAccessFlagsProtReadWrite};
    HIP(hipMemAddressReserve(&range, 2 * size, 0, nullptr, 0));
    char *upper = static_cast<char *>(range) + size;
    HIP(hipMemCreate(&physical, size, &properties, 0));
    HIP(hipMemMap(upper, size, 0, physical, 0));
    HIP(hipMemSetAccess(upper, size, &access, 1));
    exercise(reinterpret_cast<int *>(upper));
    HIP(hipMemUnmap(upper, size));
    HIP(hipMemRelease(physical));
    HIP(hipMemAddressFree(range, 2 * size));
#endif
}

static void graph_memory()
{
#if HIP_VERSION_MAJOR >= 6
    hipStream_t stream = new_stream();
    int *out = pinned_array<int>(count);
    void *memory;
    hipGraph_t graph;
    hipGraphExec_t exec;
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    HIP(hipMallocAsync(&memory, bytes, stream));
    HIP(hipMemsetAsync(memory, 0, bytes, stream));
    bump<<<1, count, 0, stream>>>(static_cast<int *>(memory));
    HIP(hipMemcpyAsync(out, memory, bytes, hipMemcpyDeviceToHost, stream));
    HIP(hipFreeAsync(memory, stream));
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipStreamSynchronize(stream));
    EXPECT(out[count - 1] == 1);
#endif
}

// Placed memory must keep its exact size.
static void limits()
{
    char *memory = device_array<char>(4000);
    std::vector<char> host(4004);
    void *base;
    size_t size;
    HIP(hipMemGetAddressRange(&base, &size, memory + 100));
    EXPECT(base == memory && size == 4000);
    HIP(hipMemPtrGetInfo(memory, &size));
    hipPointerAttribute_t attributes;
    HIP(hipPointerGetAttributes(&attributes, memory + 8));
    (void)hipPointerGetAttributes(&attributes, host.data());
    (void)hipGetLastError();
    EXPECT(hipMemcpy(memory, host.data(), 4004, hipMemcpyHostToDevice) == hipErrorInvalidValue);
    EXPECT(hipGetLastError() == hipErrorInvalidValue);
    EXPECT(hipMemset(memory, 0, 4004) == hipErrorInvalidValue);
    EXPECT(hipFree(host.data()) == hipErrorInvalidValue);
    exercise(reinterpret_cast<int *>(memory));
    HIP(hipFree(memory));
    EXPECT(hipFree(memory) == hipErrorInvalidValue);

    int device;
    void *start;
    hipPointer_attribute questions[] = {HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                        HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR};
    void *answers[] = {&device, &start};
    memory = device_array<char>(100);
    HIP(hipDrvPointerGetAttributes(2, questions, answers, memory));
    HIP(hipPointerGetAttribute(&start, HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, memory + 8));
    HIP(hipPointerGetAttribute(&size, HIP_POINTER_ATTRIBUTE_RANGE_SIZE, memory));
}

static void churn()
{
    auto work = [] {
        for (int round = 0; round < 25; round++) {
            int *values = upload(ramp(count << round % 7, round));
            EXPECT(download(values, count) == ramp(count, round));
            HIP(hipFree(values));
        }
    };
    std::thread other(work);
    work();
    other.join();
}

// Frameworks allocate and free in the middle of a capture.
static void while_capturing()
{
    hipStream_t stream = new_stream(0);
    int *spare = device_array<int>(count);
    hipGraph_t graph;
    hipGraphExec_t exec;
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
    int *values = device_array<int>(count);
    HIP(hipMemsetAsync(values, 0, bytes, stream));
    HIP(hipFree(spare));
    bump<<<1, count, 0, stream>>>(values);
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipStreamSynchronize(stream));
    EXPECT(download(values, count) == std::vector<int>(count, 1));
}

__global__ void await(const volatile int *flag)
{
    while (*flag == 0) {
    }
}

// Allocating waits for nothing.
static void allocate_while_spinning(hipStream_t spinner, hipStream_t other)
{
    int *flag = upload(std::vector<int>(1));
    await<<<1, 1, 0, spinner>>>(flag);
    int *values = device_array<int>(count);
    HIP(hipMemsetAsync(flag, 1, sizeof *flag, other));
    exercise(values);
}

static void while_spinning()
{
    allocate_while_spinning(new_stream(0), new_stream(0));
}

static void while_legacy_spins()
{
    allocate_while_spinning(nullptr, new_stream());
}

static void reset()
{
    exercise(device_array<int>(count));
    HIP(hipDeviceReset());
    exercise(device_array<int>(count));
}

static void peers()
{
    int *early = upload(ramp(count, 0));
    HIP(hipSetDevice(1));
    int *local = device_array<int>(count);
    HIP(hipMemcpyPeer(local, 1, early, 0, bytes));
    EXPECT(download(local, count) == ramp(count, 0));
    HIP(hipDeviceEnablePeerAccess(0, 0));
    HIP(hipSetDevice(0));
    int *late = upload(ramp(count, 0));
    HIP(hipSetDevice(1));
    for (int *values : {early, late}) {
        bump<<<1, count>>>(values);
        HIP(hipDeviceSynchronize());
        EXPECT(download(values, count) == ramp(count, 1));
    }
    HIP(hipFree(early));
    HIP(hipSetDevice(0));
}

static void unwritten()
{
    void *ordered;
    HIP(hipMallocAsync(&ordered, bytes, new_stream(0)));
    for (int *values : {device_array<int>(count), static_cast<int *>(ordered)})
        EXPECT(download(values, count) == std::vector<int>(count, 0x5a5a5a5a));
}

__global__ void from_halves(unsigned low, unsigned high, unsigned high2, int step, unsigned low2)
{
    reinterpret_cast<int *>(uint64_t{high} << 32 | low)[threadIdx.x] += step;
    reinterpret_cast<int *>(uint64_t{high2} << 32 | low2)[threadIdx.x] += step;
}

static void halves()
{
    int *first = upload(ramp(count, 0)), *second = upload(ramp(count, 0));
    auto one = reinterpret_cast<uint64_t>(first), two = reinterpret_cast<uint64_t>(second);
    from_halves<<<1, count>>>(one, one >> 32, two >> 32, 3, two);
    EXPECT(download(first, count) == ramp(count, 3) && download(second, count) == ramp(count, 3));
}

struct __attribute__((packed)) Span {
    char tag;
    int *begin;
    int *end;
};

__global__ void measure(Span span, void *flag, Span *copy, int *out)
{
    *out = static_cast<int>(span.end - span.begin) + (flag == reinterpret_cast<void *>(1));
    *copy = span;
}

// Null at first, then set; one past the end; off alignment; and read back after the free.
static void structs()
{
    int *values = device_array<int>(1024), *out = device_array<int>(1);
    Span *copy = device_array<Span>(1);
    measure<<<1, 1>>>(Span{}, nullptr, copy, out);
    EXPECT(download(out, 1)[0] == 0);
    measure<<<1, 1>>>(Span{1, values, values + 1024}, reinterpret_cast<void *>(1), copy, out);
    EXPECT(download(out, 1)[0] == 1025);
    HIP(hipFree(values));
    EXPECT(download(copy, 1)[0].begin == values);
}

struct Pair {
    int *stray, *out;
};

__global__ void ignore_pair(Pair pair)
{
    *pair.out = pair.stray != nullptr;
}

// It lies near the program's memory, and in none of it.
static void stray_in_struct()
{
    int *out = device_array<int>(1), *stray = out + (1 << 28);
    ignore_pair<<<1, 1>>>(Pair{stray, out});
    EXPECT(download(out, 1)[0] == 1);
}

__device__ int *target;
__device__ int table[count];

__global__ void through_global()
{
    target[threadIdx.x] += 2;
}

static void globals()
{
    int *values = upload(ramp(count, 0));
    HIP(hipMemcpyToSymbol(HIP_SYMBOL(target), &values, sizeof values));
    through_global<<<1, count>>>();
    EXPECT(download(values, count) == ramp(count, 2));
    void *address;
    HIP(hipGetSymbolAddress(&address, HIP_SYMBOL(table)));
    exercise(static_cast<int *>(address));
}

__global__ void locate(int **out)
{
    *out = table;
}

static void kernel_made_pointer()
{
    int **slot = device_array<int *>(1);
    locate<<<1, 1>>>(slot);
    bump<<<1, count>>>(download(slot, 1)[0]);
    int seen[count];
    HIP(hipMemcpyFromSymbol(seen, HIP_SYMBOL(table), bytes));
    EXPECT(seen[count - 1] == 1);
}

__global__ void unmask(uint64_t masked)
{
    reinterpret_cast<int *>(~masked)[threadIdx.x] += 1;
}

// No translation can find these.
static void masked()
{
    void *ordered;
    HIP(hipMallocAsync(&ordered, bytes, new_stream(0)));
    HIP(hipMemset(ordered, 0, bytes));
    for (int *values : {upload(std::vector<int>(count)), static_cast<int *>(ordered)}) {
        unmask<<<1, count>>>(~reinterpret_cast<uint64_t>(values));
        EXPECT(download(values, count) == std::vector<int>(count, 1));
    }
}

__global__ void ignore(int *values, int *out)
{
    *out = values != nullptr;
}

template <typename Function> static Function *hsa(const char *name)
{
    return reinterpret_cast<Function *>(dlsym(RTLD_DEFAULT, name));
}

static void below_hip()
{
    using Visitor = int(uint64_t, void *);
    int *out = device_array<int>(1);
    static void *memory;
    hsa<int(Visitor *, void *)>("hsa_iterate_agents")(
        [](uint64_t agent, void *) {
            return hsa<int(uint64_t, Visitor *, void *)>("hsa_amd_agent_iterate_memory_pools")(
                agent,
                [](uint64_t pool, void *) {
                    if (!memory)
                        hsa<int(uint64_t, size_t, uint32_t, void **)>(
                            "hsa_amd_memory_pool_allocate")(pool, bytes, 0, &memory);
                    return 0;
                },
                nullptr);
        },
        nullptr);
    EXPECT(memory);
    ignore<<<1, 1>>>(static_cast<int *>(memory), out);
    EXPECT(download(out, 1)[0] == 1);
}

int main(int argc, char **argv)
{
    return run_modes(argc, argv,
                     {MODE(plain),
                      MODE(rounding),
                      MODE(kinds),
                      MODE(pools),
                      MODE(virtual_memory),
                      MODE(graph_memory),
                      MODE(limits),
                      MODE(churn),
                      MODE(while_capturing),
                      MODE(while_spinning),
                      MODE(while_legacy_spins),
                      MODE(reset),
                      MODE(peers),
                      MODE(unwritten),
                      MODE(halves),
                      MODE(structs),
                      MODE(globals),
                      MODE(kernel_made_pointer),
                      MODE(masked),
                      MODE(stray_in_struct),
                      MODE(below_hip)});
}
